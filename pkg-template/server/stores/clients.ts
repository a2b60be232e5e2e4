export function hasMethods(client: unknown, ...names: string[]): boolean {
  return names.every((name) => typeof (client as Record<string, unknown> | undefined)?.[name] === 'function');
}

/** Names a client by its class. A string is never quoted, because a URL may hold a password. */
function nameOf(client: unknown): string {
  if (client === undefined || client === null) return String(client);
  if (typeof client === 'function') return `the function ${client.name}`.trim();
  if (typeof client !== 'object') return `a ${typeof client}`;
  if (client instanceof Promise) return 'a Promise (await it first)';
  // node-redis puts nameless classes in front of its own.
  for (let parent = Object.getPrototypeOf(client); parent; parent = Object.getPrototypeOf(parent)) {
    const name: string | undefined = parent.constructor?.name;
    if (name && name !== 'Class') return `an instance of ${name}`;
  }
  return 'an object';
}

export function wrongClient(store: string, wanted: string, client: unknown): Error {
  return new Error(`keepturn: ${store} takes ${wanted}, but was given ${nameOf(client)}`);
}
