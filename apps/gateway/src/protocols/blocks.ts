import { parseArguments, type Delta, type VendorDelta } from '@daa/spec';
import type { Fields } from './protocol.ts';

/** A stretch of text, a tool call whose `text` is its arguments, or a vendor's own block, which comes `whole`. */
export interface Block {
  index: number;
  call?: { id: string; name: string };
  text: string;
  whole?: Fields;
  /** What the vendor added to the text or the call. */
  fields?: Fields;
}

interface BlockWriter {
  open(block: Block): void;
  append(block: Block, text: string): void;
  close(block: Block): void;
}

/**
 * Turns deltas into blocks that open and close one at a time, as Messages and Responses clients expect.
 * Upstreams may interleave parallel calls, so a block waits while the call before it is unfinished.
 */
export class BlockSequence {
  readonly #writer: BlockWriter;
  readonly #blocks: Block[] = [];
  readonly #calls = new Map<number, Block>();
  #closed = 0;
  /** The fields of a block of text that has been announced, and has no text yet. */
  #announced: Fields | undefined;

  constructor(writer: BlockWriter) {
    this.#writer = writer;
  }

  write(delta: Delta): void {
    if (delta.type === 'vendor') {
      this.#relay(delta);
    } else if (delta.type === 'tool-call') {
      this.#calls.set(delta.index, this.#add({ call: { id: delta.id, name: delta.name }, fields: delta.fields }));
    } else if (delta.text !== '') {
      const block =
        delta.type === 'text'
          ? (this.#openText ?? this.#add({ fields: this.#announced }))
          : this.#calls.get(delta.index);
      if (block) this.#append(block, delta.text);
    }
  }

  end(): void {
    while (this.#current) this.#advance();
  }

  get #current(): Block | undefined {
    return this.#blocks[this.#closed];
  }

  get #openText(): Block | undefined {
    const last = this.#blocks.at(-1);
    return last?.call || last?.whole || this.#announced ? undefined : last;
  }

  #relay(delta: VendorDelta): void {
    const text = this.#openText;
    if (delta.kind === 'block') this.#add({ whole: delta.fields });
    else if (delta.kind === 'text-start') this.#announced = delta.fields;
    else if (delta.kind === 'text-fields' && text) text.fields = { ...text.fields, ...delta.fields };
  }

  #add(content: Pick<Block, 'call' | 'whole' | 'fields'>): Block {
    const block = { index: this.#blocks.length, text: '', ...content };
    this.#announced = undefined;
    const before = this.#current;
    this.#blocks.push(block);
    if (!before) this.#writer.open(block);
    else if (before.index === block.index - 1 && isFinished(before)) this.#advance();
    return block;
  }

  #append(block: Block, text: string): void {
    block.text += text;
    if (block === this.#current) this.#writer.append(block, text);
  }

  #advance(): void {
    const done = this.#current!;
    if (done.call && done.text === '') this.#append(done, '{}');
    this.#writer.close(done);
    const next = this.#blocks[++this.#closed];
    if (!next) return;
    this.#writer.open(next);
    if (next.text !== '') this.#writer.append(next, next.text);
  }
}

function isFinished({ call, text }: Block): boolean {
  return !call || (text.trim() !== '' && typeof parseArguments(text) === 'object');
}
