import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Agent } from 'keepturn/route';
import type { SavedChat } from '../shared/workspace';

interface Data {
  chats: SavedChat[];
  /** Missing until the person changes them. */
  agents?: Agent[];
  /** The models that were taken out of the catalogue. */
  retiredModels?: string[];
  memory?: string;
}

/** The demo's database: one JSON file, for one process. */
export class DataFile {
  data: Data = { chats: [] };

  constructor(private readonly path: string) {
    if (!existsSync(path)) return;
    try {
      this.data = { ...this.data, ...(JSON.parse(readFileSync(path, 'utf8')) as Data) };
    } catch (cause) {
      throw new Error(`${path} cannot be read. Mend it, move it away, or set DATA_FILE to another.`, { cause });
    }
  }

  save(change: Partial<Data>): void {
    const data = { ...this.data, ...change };
    mkdirSync(dirname(this.path), { recursive: true });
    // A process that dies while it writes leaves the old file whole.
    writeFileSync(`${this.path}.new`, JSON.stringify(data));
    renameSync(`${this.path}.new`, this.path);
    this.data = data;
  }
}
