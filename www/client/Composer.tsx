import { AgentPicker, ModelPicker } from 'keepturn/react';
import { AUTO, type Memory, type Route } from 'keepturn/route';
import { type KeyboardEvent, type ReactElement, useState } from 'react';
import { type ChatMessage, type Choices, PROJECTS, lastRoute, textOf } from '../shared/workspace';
import { MoreMenu } from './MoreMenu';
import type { Conversation } from './conversations';
import { syncWorkspace, useWorkspace } from './workspace';

interface Props {
  conversation: Conversation;
  isBusy: boolean;
  messages: ChatMessage[];
  /** With `agent`, this one message is for that agent. */
  onSend(text: string, agent?: string): void;
}

/** A saved answer keeps its lesson, which the memory may have forgotten since. */
function withoutForgotten(route: Route | undefined, memory: Memory | undefined): Route | undefined {
  if (!route?.agent || !route.lesson) return route;
  return { ...route, lesson: memory?.list().find(({ id }) => id === route.lesson?.id) };
}

export function Composer({ conversation, isBusy, messages, onSend }: Props): ReactElement {
  const { agents, catalogue, allModels, routing, isAdmin } = useWorkspace();
  const [draft, setDraft] = useState('');
  const [choices, setChoices] = useState(conversation.choices());
  const [refusal, setRefusal] = useState<Route>();
  const text = draft.trim();
  const hasNoModel = allModels.length > 0 && catalogue.length === 0;
  const canSend = text !== '' && !hasNoModel;
  const { allowedAgentSlugs } = PROJECTS[choices.project];
  const request = {
    text,
    selected: choices.agent,
    previous: lastRoute(messages)?.agent ?? undefined,
    arena: choices.arena,
    allowedAgentSlugs,
  };
  // A steer goes to the agent that is answering.
  const preview = canSend && !isBusy ? routing?.router.preview({ ...request, memory: routing.memory }) : undefined;
  const pinned = agents.find(({ slug }) => slug === choices.agent);

  const choose = (change: Partial<Choices>): void => {
    setChoices(conversation.choose(change));
    setRefusal(undefined);
  };
  const steer = (queue: boolean): void => {
    conversation.keep.steer(text, { queue });
    setDraft('');
  };
  const send = (): void => {
    if (!canSend) return;
    if (isBusy) return steer(false);
    // What the server would refuse is refused here, before anything is shown as sent.
    if (preview?.agent === null) return setRefusal(preview);
    onSend(text);
    setDraft('');
  };
  const correct = (agent: string): void => {
    if (choices.agent !== AUTO) choose({ agent, model: undefined });
    onSend(textOf(messages.findLast(({ role }) => role === 'user')), agent);
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  };

  return (
    <div className="composer">
      <textarea
        aria-label="Message"
        placeholder="Ask anything"
        rows={1}
        autoFocus
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={sendOnEnter}
      />
      <div className="controls">
        <MoreMenu keep={conversation.keep} choices={choices} onChoose={choose} />
        <AgentPicker
          agents={agents.map((agent) => ({ ...agent, detailsUrl: '#/agents' }))}
          allowedAgentSlugs={allowedAgentSlugs}
          value={choices.agent}
          preview={preview}
          route={refusal ?? withoutForgotten(messages.at(-1)?.metadata?.route, routing?.memory)}
          correctable={!isBusy && !hasNoModel}
          onCorrect={correct}
          onForget={(id) => void syncWorkspace('/forget', { id })}
          onChange={(agent) => choose({ agent, model: undefined })}
        />
        {(choices.agent !== AUTO || hasNoModel) && (
          <ModelPicker
            catalogue={catalogue}
            models={pinned?.supportedModels}
            value={choices.model}
            admin={isAdmin}
            settingsUrl="#/agents"
            onChange={(model) => choose({ model })}
          />
        )}
        <span className="spacer" />
        {isBusy && <button onClick={() => void conversation.keep.stop()}>Stop</button>}
        {isBusy && canSend && <button onClick={() => steer(true)}>Queue</button>}
        <button className="primary" disabled={!canSend} onClick={send}>
          {isBusy ? 'Steer' : 'Send'}
        </button>
      </div>
    </div>
  );
}
