import { headerOf, type HttpClient } from '@thornbill/outbound';
import type { CustomFetch } from 'openid-client';

/** Has openid-client make its calls through the outbound guard. */
export function guardedFetch(http: HttpClient): CustomFetch {
  return async (url, { method, headers, body }) => {
    const response = await http.request({
      url: new URL(url),
      method,
      headers,
      body: body instanceof URLSearchParams ? body.toString() : undefined,
    });
    return new Response(response.text || null, {
      status: response.status,
      headers: { 'content-type': headerOf(response, 'content-type') ?? '' },
    });
  };
}
