import type { ImagePart } from '@daa/spec';

export type ImageSource = { mediaType: string } & ({ base64: string } | { url: string });

const BASE64_DATA_URL = /^data:([\w+./-]+)(?:;[\w=-]+)*?;base64,/i;
const EXTENSION = /\.(png|webp|gif|heic|heif)(?:[?#]|$)/i;

/** Clients mislabel images, and Claude refuses those. These are how each type's first bytes read in base64. */
const SIGNATURES = { 'image/png': 'iVBORw0K', 'image/jpeg': '/9j/', 'image/gif': 'R0lGOD', 'image/webp': 'UklGR' };

/** An image's bytes, or its address. Nothing is downloaded: the vendor does that. */
export function imageSourceOf({ image_url: { url } }: ImagePart): ImageSource {
  const [header, mediaType] = BASE64_DATA_URL.exec(url) ?? [];
  if (header && mediaType) {
    const base64 = url.slice(header.length);
    const [actual] = Object.entries(SIGNATURES).find(([, start]) => base64.startsWith(start)) ?? [];
    return { mediaType: actual ?? mediaType.toLowerCase(), base64 };
  }
  if (url.startsWith('data:') || !URL.canParse(url)) throw new Error('an image must be a URL or a base64 data URL');
  return { mediaType: `image/${EXTENSION.exec(url)?.[1]?.toLowerCase() ?? 'jpeg'}`, url };
}
