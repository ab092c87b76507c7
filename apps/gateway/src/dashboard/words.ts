// The labels of records and metrics, in words. A label that is not listed, such as a user's own, is shown as it is.
const REASONS = labels({
  agreement: 'The cheap models agreed',
  confident: 'The policy trusted a cheap answer',
  verified: 'The answer passed its check',
  hybrid: 'The premium model confirmed or rewrote a draft',
  retry: 'A second try, after a failed check',
  disagreement: 'The cheap models disagreed',
  doubt: 'The policy doubted the cheap answers',
  'hard-task': 'The task looked too hard for the cheap models',
  'unconfirmed-prose': 'The cheap answers were prose that could not be compared',
  'too-few-votes': 'Too few cheap models gave a usable answer',
  'probing-costs-more': 'Asking the cheap models would have cost more',
  'premium-is-cheaper': 'The premium model was cheaper, with its warm cache',
  'probing-does-not-pay': 'The cheap models seldom settle this kind of step',
  'agreement-unreliable': 'Audits have not shown that the cheap answers are safe enough',
  unforeseen: 'A call failed, or an answer was of a kind that training never saw',
  'needs-premium': 'The likeliest cheap answer was not allowed',
  audit: 'The premium model answered, to audit a cheap answer',
  'track-record': 'One cheap model has proved itself on this work',
  'loss-bound': 'The bound on the loss left no room for a cheap answer',
  'premium-share': "The step fell in the premium model's share, by lot",
  'irreversible-tool': 'A tool call could not be undone',
  'repeated-failure': 'The agent kept failing in the same way',
  review: 'The run was due for a review',
  'encoder-failed': 'The encoder failed',
  'policy-failed': 'The policy failed',
  'reading-failed': 'An answer could not be read',
  'hybrid-failed': 'No draft could be confirmed',
  'verify-failed': 'The check could not be run',
  'action-masked': 'The policy chose something that was not allowed',
  'depth-limit': 'The policy did not settle on an answer',
  escalated: 'A person answered',
  'premium-unable': 'The request was beyond the premium model',
  'best-attempt': 'Best effort: no answer passed its check',
  'best-available': 'Best effort: the premium model could not answer',
  premium: 'The premium model answered',
  'premium-only': 'Only the premium model was allowed',
  requested: 'The model was asked for by name',
});

const PROBLEMS = labels({
  // A model's.
  auth: 'the vendor refused the key',
  'no-credit': 'the vendor account has no credit',
  'rate-limit': "the vendor's rate limit",
  server: 'an error at the vendor',
  network: 'the server could not be reached',
  timeout: 'no answer in time',
  'cut-stream': 'the answer broke off',
  'context-overflow': 'the prompt was too long',
  'bad-request': 'the vendor refused the request',
  // Why one was left out.
  late: 'an earlier call is overdue',
  failing: 'it keeps failing',
  failed: 'its call failed',
  unaffordable: 'the budget has too little left',
  unpriced: 'it has no price, and there is a budget',
  'context-window': 'the prompt is too long for it',
  'acts-at-vendor': 'the vendor runs tools for this request',
  'no-tools': 'it takes no tools',
  'no-images': 'it reads no images',
  'no-structured-output': 'it follows no schema',
  // A request's.
  invalid_api_key: 'a missing or wrong client key',
  invalid_request: 'a malformed request',
  model_not_found: 'an unknown model name',
  insufficient_quota: 'a budget had too little left',
  'budget-exceeded': 'a budget had too little left',
  budget_unavailable: 'the budget could not be checked',
  too_many_requests: 'too many requests at once',
  too_many_bytes: 'too many bytes in flight',
  request_too_large: 'too large a request',
  browser_request: 'a request from a web page',
  foreign_host: 'a host name other than localhost',
  rate_limit_exceeded: "the vendor's rate limit",
  upstream_auth: "the vendor refused the gateway's key",
  upstream_error: 'an error at the vendor',
  upstream_timeout: 'the vendor did not answer in time',
  upstream_rejected: 'the vendor refused the request',
  upstream_cut: "the vendor's answer broke off",
  context_length_exceeded: 'the prompt was too long',
  no_answer: 'no model gave an answer that could be served',
  'no-answer': 'no model gave an answer that could be served',
  'model-failed': 'the model failed',
  deadline: 'the deadline passed',
  aborted: 'the client left, or the gateway stopped',
  draining: 'the gateway was shutting down',
  internal_error: 'a fault in the gateway, whose cause is in its log',
});

function labels(words: Record<string, string>): Map<string, string> {
  return new Map(Object.entries(words));
}

export function reasonInWords(reason: string): string {
  return REASONS.get(reason) ?? reason;
}

export function problemInWords(code: string): string {
  return PROBLEMS.get(code) ?? code.replaceAll(/[_-]/g, ' ');
}

export function count(value: number): string {
  return value.toLocaleString('en-US');
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function timeOf(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}
