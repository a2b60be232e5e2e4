import type { ReactElement } from 'react';
import { syncWorkspace, useWorkspace } from './workspace';

export function Lessons(): ReactElement {
  const { agents, routing } = useWorkspace();
  const lessons = routing?.memory.list() ?? [];
  return (
    <>
      <h3>What Auto has learnt</h3>
      {lessons.length === 0 && <p className="muted">Nothing yet. Choose “Wrong agent?” after an answer to teach it.</p>}
      <ul className="lessons">
        {lessons.map(({ id, text, agent, source }) => (
          <li key={id}>
            <span className="spacer">
              “{text}” goes to {agents.find(({ slug }) => slug === agent)?.name ?? agent}{' '}
              <span className="muted">{source === 'person' ? 'as you chose' : 'as the classifier picked'}</span>
            </span>
            <button aria-label={`Forget: ${text}`} onClick={() => void syncWorkspace('/forget', { id })}>
              Forget
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
