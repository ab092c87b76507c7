import type { ImagePart } from '@daa/spec';

export type ImageSource = { mediaType: string } & ({ base64: string } | { url: string });

const BASE64_DATA_URL = /^data:([\w+./-]+)(?:;[\w=-]+)*?;base64,/i;
const EXTENSION = /\.(png|webp|gif|heic|heif)(?:[?#]|$)/i;

/** An image's bytes, or its address. Nothing is downloaded: the vendor does that. */
export function imageSourceOf({ image_url: { url } }: ImagePart): ImageSource {
  const [header, mediaType] = BASE64_DATA_URL.exec(url) ?? [];
  if (header && mediaType) return { mediaType: mediaType.toLowerCase(), base64: url.slice(header.length) };
  if (url.startsWith('data:') || !URL.canParse(url)) throw new Error('an image must be a URL or a base64 data URL');
  return { mediaType: `image/${EXTENSION.exec(url)?.[1]?.toLowerCase() ?? 'jpeg'}`, url };
}
