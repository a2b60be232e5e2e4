/** A page's view of `items`. A page that is gone can still have promises running, and they must write nothing. */
export function webStorage(items, { isGone, onChange }) {
  function write(key, newValue) {
    const oldValue = items.get(key) ?? null;
    if (isGone() || newValue === oldValue) return;
    if (newValue === null) items.delete(key);
    else items.set(key, newValue);
    onChange?.({ key, oldValue, newValue });
  }
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => write(key, String(value)),
    removeItem: (key) => write(key, null),
  };
}

function eventSource(fields) {
  const listeners = {};
  return {
    ...fields,
    addEventListener: (type, listener) => (listeners[type] ??= []).push(listener),
    emit: (type) => listeners[type]?.forEach((listener) => listener()),
  };
}

/** As much of IndexedDB as claims need: one store, where adding a name that is taken aborts the transaction. */
export function claimsDatabase(claims, later) {
  function transaction() {
    let isAborted = false;
    const store = {
      get: (name) => eventSource({ result: claims.get(name) }),
      add: (claim, name) => (claims.has(name) ? (isAborted = true) : claims.set(name, claim)),
      // No story lasts long enough for a claim to grow old.
      index: () => ({ getAllKeys: () => eventSource({ result: [] }) }),
    };
    const running = eventSource({ objectStore: () => store });
    later(() => running.emit(isAborted ? 'abort' : 'complete'));
    return running;
  }
  return {
    open() {
      const request = eventSource({ result: eventSource({ transaction, close() {} }) });
      later(() => request.emit('success'));
      return request;
    },
  };
}
