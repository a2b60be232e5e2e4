const CREDENTIAL = /auth|token|key|[cx]srf|session|jwt|signature|secret|credential/;
const NOT_CREDENTIAL = /^keepturn-|idempotency/;

/** An earlier request's headers, with the credentials of `fresh`: after hours of waiting a token may have expired. */
export function withCredentials(earlier: HeadersInit | undefined, fresh: HeadersInit | undefined): Headers {
  const headers = new Headers(earlier);
  for (const [name, value] of new Headers(fresh))
    if (CREDENTIAL.test(name) && !NOT_CREDENTIAL.test(name)) headers.set(name, value);
  return headers;
}
