import { AgentPicker, ModelPicker } from 'keepturn/react';
import { type ReactElement, useState } from 'react';
import { AgentDialog } from './AgentDialog';
import { Lessons } from './Lessons';
import { changeWorkspace, syncWorkspace, useWorkspace } from './workspace';

/** The agents and the model catalogue, and each of the pickers' empty states. */
export function Agents(): ReactElement {
  const { agents, catalogue, allModels, isAdmin } = useWorkspace();
  const [isCreating, setCreating] = useState(false);
  const offered = catalogue.map(({ id }) => id);
  const offer = (id: string, isOn: boolean): void =>
    void syncWorkspace('/catalogue', isOn ? [...offered, id] : offered.filter((other) => other !== id));
  const role = { admin: isAdmin, settingsUrl: '#/agents' };

  return (
    <main className="page">
      <div className="column">
        <h2>Agents and models</h2>
        <dl className="verdict">
          {agents.map(({ slug, name, description, supportedModels }) => (
            <div key={slug}>
              <dt>{name}</dt>
              <dd>
                {description} <span className="muted models">{supportedModels?.join(', ')}</span>
              </dd>
            </div>
          ))}
        </dl>
        <div className="chips">
          <button className="primary" onClick={() => setCreating(true)}>
            Create an agent
          </button>
        </div>
        {isCreating && <AgentDialog onClose={() => setCreating(false)} />}

        <fieldset className="panel">
          <legend>The provider’s catalogue</legend>
          <div className="chips">
            {allModels.map(({ id, name }) => (
              <button key={id} aria-pressed={offered.includes(id)} onClick={() => offer(id, !offered.includes(id))}>
                {name}
              </button>
            ))}
          </div>
        </fieldset>

        <Lessons />

        <h3>When there is nothing to pick</h3>
        <label>
          <input
            type="checkbox"
            checked={isAdmin}
            onChange={(event) => changeWorkspace({ isAdmin: event.target.checked })}
          />{' '}
          I am an admin
        </label>
        <dl className="verdict">
          <dt>No agents</dt>
          <dd>
            <AgentPicker agents={[]} />
          </dd>
          <dt>No agent allowed</dt>
          <dd>
            <AgentPicker agents={agents} allowedAgentSlugs={[]} />
          </dd>
          <dt>No models</dt>
          <dd>
            <ModelPicker catalogue={[]} {...role} />
          </dd>
          <dt>The agent’s are gone</dt>
          <dd>
            <ModelPicker catalogue={allModels} models={['retired']} {...role} />
          </dd>
          <dt>Restricted</dt>
          <dd>
            <ModelPicker catalogue={allModels} allowedModels={[]} {...role} />
          </dd>
        </dl>
      </div>
    </main>
  );
}
