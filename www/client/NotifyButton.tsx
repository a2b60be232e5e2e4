import { type ReactElement, useState } from 'react';

/** A browser asks for the permission only after a click. */
export function NotifyButton(): ReactElement | null {
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  if (permission !== 'default') return null;
  return (
    <button onClick={() => void Notification.requestPermission().then(setPermission)}>Notify me of answers</button>
  );
}
