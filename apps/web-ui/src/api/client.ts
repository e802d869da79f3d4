import type {
  Answer,
  Body,
  ItemOf,
  Method,
  Page,
  Params,
  ParamsArgument,
  PathOf,
} from './operations.js';
import { request, urlOf } from './request.js';

/** A body that goes as it is: a form, or JSON text whose numbers must not pass through a double. */
export class Verbatim {
  constructor(readonly body: BodyInit) {}
}

/** The REST API. The compiler holds each path, parameter, body and answer to the OpenAPI document. */
export class Api {
  constructor(private readonly send: (url: string, init: RequestInit) => Promise<Response>) {}

  get<P extends PathOf<'get'>>(
    path: P,
    ...[params]: ParamsArgument<'get', P>
  ): Promise<Answer<'get', P>> {
    return this.call('get', path, params);
  }

  /** For a list, including those paths that give a page only when asked for one. */
  page<P extends PathOf<'get'>>(path: P, params: Params<'get', P>): Promise<Page<ItemOf<P>>> {
    return this.call('get', path, params);
  }

  /** The answer unparsed: a file, or JSON to show exactly. */
  raw<M extends Method, P extends PathOf<M>>(
    method: M,
    path: P,
    params: Params<M, P>,
    body?: string,
  ): Promise<Response> {
    return this.send(urlOf(path, params), { method: method.toUpperCase(), body });
  }

  post<P extends PathOf<'post'>>(
    path: P,
    params: Params<'post', P>,
    body?: Body<'post', P> | Verbatim,
  ): Promise<Answer<'post', P>> {
    return this.call('post', path, params, body);
  }

  put<P extends PathOf<'put'>>(
    path: P,
    params: Params<'put', P>,
    body?: Body<'put', P> | Verbatim,
  ): Promise<Answer<'put', P>> {
    return this.call('put', path, params, body);
  }

  delete<P extends PathOf<'delete'>>(
    path: P,
    params: Params<'delete', P>,
  ): Promise<Answer<'delete', P>> {
    return this.call('delete', path, params);
  }

  private async call<Result>(
    method: Method,
    path: string,
    params: object = {},
    body?: unknown,
  ): Promise<Result> {
    const response = await this.send(urlOf(path, params), {
      method: method.toUpperCase(),
      body: body instanceof Verbatim ? body.body : JSON.stringify(body),
    });
    const text = await response.text();
    return (text === '' ? null : JSON.parse(text)) as Result;
  }
}

/** Calls as the logged-in user. */
export const api = new Api(request);
