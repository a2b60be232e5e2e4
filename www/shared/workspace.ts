import type { UIMessage } from 'ai';
import type { Model } from 'keepturn/elements';
import type { Agent, Route } from 'keepturn/route';

/** What the server tells the page. */
export interface Workspace {
  agents: Agent[];
  /** The models that are on offer now, and all that could be. */
  catalogue: Model[];
  allModels: Model[];
  memory: string;
}

/** What the composer sends beside the messages. */
export interface Choices {
  agent: string;
  model?: string;
  project: keyof typeof PROJECTS;
  arena: boolean;
  /** In an automatic send, the agent whose answer failed. */
  stayWith?: string;
}

export type ChatMessage = UIMessage<
  { route: Route; model: string },
  {
    model: string;
    'keepturn-steer': { parts: { text: string }[] };
    'keepturn-subtask': { name: string; depth: number; progress: string };
  }
>;

export type Outcome = 'finished' | 'gave_up';

export interface SavedChat {
  id: string;
  messages: ChatMessage[];
  /** How its last turn has ended, for a page that was closed at the time. */
  outcome?: Outcome;
}

export const PROJECTS = {
  none: { name: 'No project', allowedAgentSlugs: undefined },
  support: { name: 'Customer support', allowedAgentSlugs: ['billing', 'tech'] },
  locked: { name: 'Locked, with no agents', allowedAgentSlugs: [] as string[] },
};
