/** `crypto.randomUUID` is missing on plain-HTTP hosts. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new BigUint64Array(2)), (part) => part.toString(36)).join('');
}

/** For messages: many apps keep their ids in a column of this type. */
export function randomUuid(): string {
  const digits = crypto.getRandomValues(new Uint8Array(32)).values();
  return 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', () => (digits.next().value! % 16).toString(16));
}
