import { Hono } from 'hono';
import type { Model } from 'keepturn/elements';
import { type Agent, type Memory, type Router, createRouter, reconcileModels } from 'keepturn/route';
import type { Workspace } from '../shared/workspace';
import { AGENTS } from './agents';
import type { DataFile } from './data-file';

/** The agents, the models and the one person's memory. */
export class LiveWorkspace {
  agents: Agent[] = [];
  catalogue: Model[];
  router!: Router;
  memory!: Memory;

  constructor(
    readonly allModels: Model[],
    private readonly file: DataFile,
  ) {
    this.catalogue = allModels.filter(({ id }) => !file.data.retiredModels?.includes(id));
  }

  async setAgents(agents = this.file.data.agents ?? AGENTS): Promise<this> {
    const ids = this.catalogue.map(({ id }) => id);
    const reconciled = agents.map(async (agent) => ({
      ...agent,
      supportedModels: await reconcileModels(agent.supportedModels ?? [], ids),
    }));
    const checked = await Promise.all(reconciled);
    this.router = await createRouter({ agents: checked, defaultAgent: 'planner', timeoutMs: 3000 });
    this.memory = this.router.createMemory(this.memory?.export() ?? this.file.data.memory);
    this.agents = checked;
    return this;
  }

  saveMemory(): void {
    this.file.save({ memory: this.memory.export() });
  }

  async #saveAgents(agents: Agent[]): Promise<Workspace> {
    await this.setAgents(agents);
    const retired = this.allModels.filter((model) => !this.catalogue.includes(model));
    this.file.save({ agents: this.agents, retiredModels: retired.map(({ id }) => id) });
    return this.toJSON();
  }

  toJSON(): Workspace {
    return { agents: this.agents, catalogue: this.catalogue, allModels: this.allModels, memory: this.memory.export() };
  }

  /** Each answers with the workspace as it then is. */
  routes(): Hono {
    return new Hono()
      .onError((error, context) => context.text(error.message, 400))
      .get('/', (context) => context.json(this.toJSON()))
      .post('/agents', async (context) =>
        context.json(await this.#saveAgents([...this.agents, await context.req.json<Agent>()])),
      )
      .post('/catalogue', async (context) => {
        const ids = await context.req.json<string[]>();
        this.catalogue = this.allModels.filter(({ id }) => ids.includes(id));
        return context.json(await this.#saveAgents(this.agents));
      })
      .post('/corrections', async (context) => {
        const { text, agent } = await context.req.json<{ text: string; agent: string }>();
        this.memory.learn(text, agent);
        this.saveMemory();
        return context.json(this.toJSON());
      });
  }
}
