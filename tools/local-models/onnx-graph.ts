import { appendFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import onnxProto, { type onnx as Onnx } from 'onnx-proto';

const { onnx } = onnxProto;
export const { FLOAT, INT32, INT64, UINT8 } = onnx.TensorProto.DataType;
export const MICROSOFT = 'com.microsoft';
const IR_VERSION = 8;
const OPSET = 14;
const PAGE_BYTES = 4096;

type Shape = (number | string)[];

interface NodeOptions {
  domain?: string;
  integers?: Record<string, number>;
  floats?: Record<string, number>;
  /** Named outputs, after an unnamed first one unless `name` is given. */
  moreOutputs?: string[];
  name?: string;
}

function describe(name: string, elemType: number, shape: Shape): Onnx.IValueInfoProto {
  const dim = shape.map((size) => (typeof size === 'number' ? { dimValue: size } : { dimParam: size }));
  return { name, type: { tensorType: { elemType, shape: { dim } } } };
}

/** Builds an ONNX file. Weights go to a second file, since a protobuf message ends at 2 GB. Methods return value names. */
export class OnnxGraph {
  readonly #path: string;
  readonly #graph = new onnx.GraphProto({ name: 'model' });
  #weightBytes = 0;

  constructor(path: string) {
    this.#path = path;
    writeFileSync(`${path}_data`, '');
  }

  input(name: string, type: number, shape: Shape): string {
    this.#graph.input.push(describe(name, type, shape));
    return name;
  }

  output(name: string, shape: Shape): string {
    this.#graph.output.push(describe(name, FLOAT, shape));
    return name;
  }

  integers(...values: number[]): string {
    const name = `constant_${this.#graph.initializer.length}`;
    this.#graph.initializer.push({ name, dataType: INT64, dims: [values.length], int64Data: values });
    return name;
  }

  weights(dataType: number, dims: number[], values: Float32Array | Uint8Array): string {
    const name = `weights_${this.#graph.initializer.length}`;
    const place = { location: `${basename(this.#path)}_data`, offset: this.#weightBytes, length: values.byteLength };
    const externalData = Object.entries(place).map(([key, value]) => ({ key, value: String(value) }));
    this.#graph.initializer.push({
      name,
      dataType,
      dims,
      externalData,
      dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
    });
    const padding = Buffer.alloc((PAGE_BYTES - (values.byteLength % PAGE_BYTES)) % PAGE_BYTES);
    for (const bytes of [new Uint8Array(values.buffer), padding]) appendFileSync(`${this.#path}_data`, bytes);
    this.#weightBytes += values.byteLength + padding.length;
    return name;
  }

  node(opType: string, input: string[], options: NodeOptions = {}): string {
    const {
      domain,
      integers = {},
      floats = {},
      moreOutputs = [],
      name = `${opType}_${this.#graph.node.length}`,
    } = options;
    const types = onnx.AttributeProto.AttributeType;
    const attribute = [
      ...Object.entries(integers).map(([key, value]) => ({ name: key, type: types.INT, i: value })),
      ...Object.entries(floats).map(([key, value]) => ({ name: key, type: types.FLOAT, f: value })),
    ];
    this.#graph.node.push({ name, opType, domain, input, output: [name, ...moreOutputs], attribute });
    return name;
  }

  save(): void {
    const opsetImport = [
      { domain: '', version: OPSET },
      { domain: MICROSOFT, version: 1 },
    ];
    writeFileSync(
      this.#path,
      onnx.ModelProto.encode({ irVersion: IR_VERSION, opsetImport, graph: this.#graph }).finish(),
    );
  }
}
