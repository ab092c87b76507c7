import type { ErrorCode } from '../errors.ts';

export type Call<Request> = { id: number; type: 'call'; request: Request } | { id: number; type: 'cancel' };

export type Reply<Result, Progress> =
  | { id: number; type: 'progress'; progress: Progress }
  | { id: number; type: 'result'; result: Result }
  | { id: number; type: 'error'; code: ErrorCode; message: string };
