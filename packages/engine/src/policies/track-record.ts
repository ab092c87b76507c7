/** Each outcome weighs this much of the next, so about the last 50 count. */
const MEMORY = 0.98;
/** While probing is off, one step in this many still probes, to notice when it pays again. */
const EXPLORE_EVERY = 10;
/** The share of steps on which an agreed answer may differ from the premium model's. Few of those are losses. */
const TOLERATED_DIFFERENCE = 0.07;
/** A team must not gain trust merely by seldom agreeing, so it is taken to agree at least this often. */
const LEAST_AGREEMENT = 0.5;
const AUDIT_EVERY = { clear: 32, nearTolerance: 8 };
/** Once this many audits have not established trust, probing is turned off. */
const AUDITS_ON_PROBATION = 30;

/** A recent share of yeses, starting from imagined outcomes that real ones wear away. */
class Share {
  #yeses: number;
  #count: number;

  constructor(yeses: number, count: number) {
    this.#yeses = yeses;
    this.#count = count;
  }

  get value(): number {
    return this.#yeses / this.#count;
  }

  add(amount: number): void {
    this.#yeses = this.#yeses * MEMORY + amount;
    this.#count = this.#count * MEMORY + 1;
  }
}

export interface ProbeOutcome {
  /** The economy models agreed, and nothing but an audit kept their answer from standing. */
  agreed: boolean;
  judgeUsd: number;
  /** Whether an audit found that the premium model's answer differs. Undefined without a clear audit. */
  differed: boolean | undefined;
}

/** How probing has gone on one kind of work: whether it pays, and whether its agreements can be believed. */
export class TrackRecord {
  readonly #agreed = new Share(3, 3);
  readonly #judgeUsd = new Share(0, 3);
  readonly #differed: Share;
  #audits = 0;
  #sinceAudit = 0;
  #sinceProbe = 0;
  #lastProbeAgreed = false;

  /** Two models are trusted until audits tell against them. One model agreeing with itself must earn trust first. */
  constructor(isOneModel: boolean) {
    this.#differed = isOneModel ? new Share(2, 2) : new Share(0, 6);
  }

  get isTrusted(): boolean {
    return this.#differingSteps <= TOLERATED_DIFFERENCE;
  }

  /** The reason not to probe this step, if there is one. */
  objection(teamUsd: number, premiumUsd: number): string | undefined {
    if (teamUsd > premiumUsd) return 'probing-costs-more';
    let objection: string | undefined;
    const pays = this.#agreed.value * premiumUsd >= teamUsd + this.#judgeUsd.value;
    // A probe that agrees is followed up at once, which makes recovery quick.
    if (!pays && !(this.#lastProbeAgreed && teamUsd + this.#judgeUsd.value < premiumUsd))
      objection = 'probing-does-not-pay';
    if (!this.isTrusted && this.#audits >= AUDITS_ON_PROBATION) objection = 'agreement-unreliable';
    if (objection && ++this.#sinceProbe < EXPLORE_EVERY) return objection;
    this.#sinceProbe = 0;
    return undefined;
  }

  /** Counts an agreement, and says whether the premium model should answer as well. */
  isAuditDue(): boolean {
    const isNearTolerance = this.#differingSteps > TOLERATED_DIFFERENCE / 2;
    // A team that seldom agrees is out of its depth, so its agreements say less. They are also few, so cheap to audit.
    const every = (isNearTolerance ? AUDIT_EVERY.nearTolerance : AUDIT_EVERY.clear) * this.#agreed.value ** 2;
    if (this.isTrusted && ++this.#sinceAudit < every) return false;
    this.#sinceAudit = 0;
    return true;
  }

  add({ agreed, judgeUsd, differed }: ProbeOutcome): void {
    // An agreement that cannot be checked never ends a probation, so it saves nothing.
    this.#lastProbeAgreed = agreed && (this.isTrusted || differed !== undefined);
    this.#agreed.add(Number(this.#lastProbeAgreed));
    this.#judgeUsd.add(judgeUsd);
    if (differed === undefined) return;
    this.#differed.add(Number(differed));
    this.#audits++;
  }

  get #differingSteps(): number {
    return Math.max(LEAST_AGREEMENT, this.#agreed.value) * this.#differed.value;
  }
}
