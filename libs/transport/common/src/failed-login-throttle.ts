import { Injectable } from '@nestjs/common';
import { Fifo, RateLimit, Settings } from '@thornbill/runtime';
import { LRUCache } from 'lru-cache';
import { Refusal } from './refusals.js';

const MAX_ADDRESSES = 100_000;
const TURNS = 20;
const PENALTY_MS = 1000;
const MAX_WAITING = 200;

interface Address {
  readonly allowance: RateLimit;
  readonly waiting: Fifo<() => void>;
  spentTurns: number;
}

/**
 * Slows guessing without locking anybody out. Past its allowance, each wrong attempt of an address
 * takes one of its turns for a second. Every verdict, right or wrong, waits for a free turn, so a
 * guesser learns nothing from the delay.
 */
@Injectable()
export class FailedLoginThrottle {
  private readonly addresses = new LRUCache<string, Address>({
    maxSize: MAX_ADDRESSES,
    sizeCalculation: () => 1,
  });

  constructor(private readonly settings: Settings) {}

  /** Resolves when the verdict may be given, or with a refusal in place of it. */
  async pass(key: string, isWrong: boolean): Promise<Refusal | undefined> {
    const address = this.addresses.get(key) ?? (isWrong ? this.add(key) : undefined);
    if (address === undefined) return undefined;
    if (address.waiting.length >= MAX_WAITING)
      return new Refusal('rateLimited', 'Too many wrong credentials come from this address');
    await new Promise<void>((resolve) => {
      address.waiting.push(() => {
        if (isWrong && !address.allowance.tryTake()) this.spendTurn(address);
        resolve();
      });
      serve(address);
    });
    return undefined;
  }

  private spendTurn(address: Address): void {
    address.spentTurns++;
    setTimeout(() => {
      address.spentTurns--;
      serve(address);
    }, PENALTY_MS).unref();
  }

  private add(key: string): Address {
    const allowance = new RateLimit(
      `${this.settings.TB_TRANSPORT_MAX_WRONG_CREDENTIALS_PER_IP}:60`,
    );
    const address = { allowance, waiting: new Fifo<() => void>(), spentTurns: 0 };
    this.addresses.set(key, address);
    return address;
  }
}

function serve(address: Address): void {
  while (address.spentTurns < TURNS && address.waiting.length > 0) address.waiting.shift()?.();
}
