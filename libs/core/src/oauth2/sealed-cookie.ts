import { SecretBox, type SecretKey } from '@thornbill/entities';
import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply } from 'fastify';

/** Carries a step of a sign-in in the browser, so that any tb-core can take the next. */
export class SealedCookie<Value> {
  private readonly box: SecretBox;

  constructor(
    secretKey: SecretKey,
    private readonly name: string,
    private readonly lifeSeconds: number,
  ) {
    this.box = new SecretBox(secretKey, name);
  }

  /** `origin` is the one that the browser is at. */
  set(reply: FastifyReply, origin: string, value: Value): void {
    const text = JSON.stringify([Date.now() + this.lifeSeconds * 1000, value]);
    this.write(reply, origin, this.box.seal(text).toString('base64url'), this.lifeSeconds);
  }

  /** Undefined if it is missing, altered or too old. */
  read(reply: FastifyReply, origin: string): Value | undefined {
    const sealed = parseCookie(reply.request.headers.cookie ?? '')[this.nameAt(origin)] ?? '';
    try {
      const text = this.box.open(Buffer.from(sealed, 'base64url'));
      const [expiryTime, value] = JSON.parse(text) as [number, Value];
      return expiryTime > Date.now() ? value : undefined;
    } catch {
      return undefined;
    }
  }

  forget(reply: FastifyReply, origin: string): void {
    this.write(reply, origin, '', 0);
  }

  private write(reply: FastifyReply, origin: string, value: string, maxAge: number): void {
    const options = {
      path: '/',
      httpOnly: true,
      sameSite: 'lax',
      secure: isSecure(origin),
    } as const;
    void reply.header(
      'set-cookie',
      stringifySetCookie({ ...options, name: this.nameAt(origin), value, maxAge }),
    );
  }

  /** The prefix keeps a neighbouring host from planting one. */
  private nameAt(origin: string): string {
    return isSecure(origin) ? `__Host-${this.name}` : this.name;
  }
}

function isSecure(origin: string): boolean {
  return origin.startsWith('https:');
}
