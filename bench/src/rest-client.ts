import { toError } from '@thornbill/model';

export interface Reply {
  readonly status: number;
  readonly text: string;
}

/** A logged-in user of the REST API. Paths start at the root, as in `/api/device`. */
export class RestClient {
  constructor(
    readonly url: string,
    readonly token?: string,
  ) {}

  static async login(url: string, username: string, password: string): Promise<RestClient> {
    const { token } = await new RestClient(url).post<{ token: string }>('/api/auth/login', {
      username,
      password,
    });
    return new RestClient(url, token);
  }

  /** Resolves whatever the status. A string body is sent as it is. */
  async request(method: string, path: string, body?: unknown): Promise<Reply> {
    const headers = new Headers();
    if (this.token !== undefined) headers.set('x-authorization', `Bearer ${this.token}`);
    if (body !== undefined) headers.set('content-type', 'application/json');
    const payload = typeof body === 'string' || body === undefined ? body : JSON.stringify(body);
    const response = await fetch(new URL(path, this.url), {
      method,
      headers,
      body: payload,
      redirect: 'manual',
    }).catch((error: unknown) => {
      throw new Error(
        `Cannot reach ${this.url}: ${toError(toError(error).cause ?? error).message}`,
      );
    });
    return { status: response.status, text: await response.text() };
  }

  get<Body>(path: string): Promise<Body> {
    return this.succeed('GET', path);
  }

  post<Body>(path: string, body?: unknown): Promise<Body> {
    return this.succeed('POST', path, body);
  }

  delete<Body>(path: string): Promise<Body> {
    return this.succeed('DELETE', path);
  }

  private async succeed<Body>(method: string, path: string, body?: unknown): Promise<Body> {
    const { status, text } = await this.request(method, path, body);
    if (status !== 200) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    return (text === '' ? undefined : JSON.parse(text)) as Body;
  }
}
