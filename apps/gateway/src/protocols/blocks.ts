import { parseArguments, type Delta } from '@daa/spec';

/** A stretch of text, or a tool call whose `text` is its arguments. */
export interface Block {
  index: number;
  call?: { id: string; name: string };
  text: string;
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

  constructor(writer: BlockWriter) {
    this.#writer = writer;
  }

  write(delta: Delta): void {
    if (delta.type === 'tool-call') {
      this.#calls.set(delta.index, this.#add({ id: delta.id, name: delta.name }));
    } else if (delta.text !== '') {
      const block = delta.type === 'text' ? this.#textBlock() : this.#calls.get(delta.index);
      if (block) this.#append(block, delta.text);
    }
  }

  end(): void {
    while (this.#current) this.#advance();
  }

  get #current(): Block | undefined {
    return this.#blocks[this.#closed];
  }

  #textBlock(): Block {
    const last = this.#blocks.at(-1);
    return last && !last.call ? last : this.#add();
  }

  #add(call?: Block['call']): Block {
    const block = { index: this.#blocks.length, call, text: '' };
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
