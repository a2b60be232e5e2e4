const EXAMPLES = 5;

/** What has happened in one scenario. A clear failure is only noted; a fault is a broken promise. */
export class Tally {
  notes = new Map();
  faults = new Map();

  note(what) {
    this.notes.set(what, (this.notes.get(what) ?? 0) + 1);
  }

  fault(kind, example) {
    this.faults.set(kind, (this.faults.get(kind) ?? new Set()).add(example));
  }

  print() {
    for (const what of [...this.notes.keys()].toSorted())
      console.log(`${String(this.notes.get(what)).padStart(7)}  ${what}`);
    for (const [kind, examples] of this.faults)
      console.log([`  FAULT: ${kind}, ${examples.size} times`, ...[...examples].slice(0, EXAMPLES)].join('\n    '));
  }
}
