import { ModelList } from 'keepturn/react';
import { type ReactElement, type SubmitEvent, useState } from 'react';
import { syncWorkspace, useWorkspace } from './workspace';

export function AgentDialog({ onClose }: { onClose(): void }): ReactElement {
  const { catalogue } = useWorkspace();
  const [supportedModels, setModels] = useState(catalogue.slice(0, 1).map(({ id }) => id));
  const [problem, setProblem] = useState('');

  const create = (event: SubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const { name, description, examples } = Object.fromEntries(new FormData(event.currentTarget)) as Record<
      'name' | 'description' | 'examples',
      string
    >;
    const slug = name.trim().toLowerCase().replaceAll(/\s+/g, '-');
    const agent = { slug, name, description, examples: examples.split('\n').filter(Boolean), supportedModels };
    syncWorkspace('/agents', agent).then(onClose, (error: Error) => setProblem(error.message));
  };

  return (
    <dialog ref={(dialog) => dialog?.showModal()} onClose={onClose} aria-label="Create an agent">
      <form onSubmit={create}>
        <label>
          Name <input name="name" required />
        </label>
        <label>
          What it handles <input name="description" required />
        </label>
        <label>
          Example messages, one a line <textarea name="examples" rows={3} />
        </label>
        <ModelList catalogue={catalogue} value={supportedModels} onChange={setModels} />
        <p role="alert">{problem}</p>
        <div className="chips">
          <button className="primary">Create</button>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </form>
    </dialog>
  );
}
