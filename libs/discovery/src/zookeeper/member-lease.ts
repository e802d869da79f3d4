import type { ServiceInfo } from '@thornbill/model';

const NOBODY: readonly ServiceInfo[] = [];

/** The member list, for as long as this process has proof that it is on it. */
export class MemberLease {
  private announced = NOBODY;
  private latest = NOBODY;
  private validUntil = 0;
  private expiry: NodeJS.Timeout | undefined;
  private departure: NodeJS.Timeout | undefined;

  constructor(
    private readonly departureDelayMs: number,
    private readonly onChange: () => void,
  ) {}

  /** Asks the clock, since a process that was frozen may get here before its timers fire. */
  get members(): readonly ServiceInfo[] {
    return performance.now() < this.validUntil ? this.announced : NOBODY;
  }

  renew(members: readonly ServiceInfo[], validUntil: number): void {
    if (this.members.length === 0) this.revoke();
    if (validUntil <= performance.now()) return;
    this.validUntil = validUntil;
    this.latest = members;
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => this.revoke(), validUntil - performance.now());

    const known = new Set(this.announced.map((member) => JSON.stringify(member)));
    const hasNewcomer = members.some((member) => !known.has(JSON.stringify(member)));
    if (!hasNewcomer && members.length === known.size) this.cancelDeparture();
    else if (hasNewcomer || this.departureDelayMs === 0) this.announce();
    else this.departure ??= setTimeout(() => this.announce(), this.departureDelayMs);
  }

  revoke(): void {
    clearTimeout(this.expiry);
    this.validUntil = 0;
    this.latest = NOBODY;
    if (this.announced.length > 0) this.announce();
  }

  private announce(): void {
    this.cancelDeparture();
    this.announced = this.latest;
    this.onChange();
  }

  private cancelDeparture(): void {
    clearTimeout(this.departure);
    this.departure = undefined;
  }
}
