import { type PropertyDeclarations, type TemplateResult, css, html, nothing } from 'lit';
import { Localized } from './base.js';
import { theme } from './theme.js';

export interface Row {
  value: string;
  name: string;
  note?: string;
  link?: { href: string | undefined; text: string };
}

interface Content {
  label: string;
  chosen: string | undefined;
  /** For a choice that is not among the rows. */
  chosenName?: string;
  rows: Row[];
  /** Shown where there are no rows. */
  empty: unknown;
  note?: unknown;
  actions?: unknown;
}

/** A link that is http(s) or relative, and nothing for any other. */
export function link(href: string | undefined, text: string, label?: string): TemplateResult | typeof nothing {
  const isSafe = href && URL.canParse(href, 'https://app/') && /^https?:$/.test(new URL(href, 'https://app/').protocol);
  return isSafe ? html`<a part="link" href=${href} aria-label=${label ?? nothing}>${text}</a>` : nothing;
}

const styles = css`
  :host {
    position: relative;
    min-width: 0;
  }
  .bar {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 0.5rem;
  }
  [part='note'] {
    min-width: 0;
  }
  .opener {
    max-width: 100%;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .opener::after {
    content: '';
    display: inline-block;
    width: 0.4em;
    height: 0.4em;
    margin: 0 0 0.2em 0.6em;
    border: solid;
    border-width: 0 1.5px 1.5px 0;
    rotate: 45deg;
  }
  .panel {
    position: fixed;
    inset: auto;
    width: min(22rem, 100vw - 1rem);
    max-height: 60vh;
    margin: 0;
    padding: 0.3rem;
    overflow-y: auto;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    color: inherit;
    box-shadow: 0 6px 24px #00000026;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    padding-inline: 0.5rem;
    border-radius: calc(var(--_radius) * 0.67);
  }
  .row:hover,
  .row:has(:checked) {
    background: var(--_raised);
  }
  label {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 0.6rem;
    min-width: 0;
    padding-block: 0.4rem;
    overflow-wrap: anywhere;
    cursor: pointer;
  }
  input {
    flex: none;
    margin: 0;
    accent-color: var(--_accent);
  }
  b {
    display: block;
    font-weight: 600;
  }
  small {
    font-size: 0.9em;
  }
  .empty {
    padding: 0.5rem;
  }
  a {
    padding-block: 0.25rem;
    color: var(--_accent);
  }
`;

/** A button that opens a list of choices, each with a link of its own. It fires `change` when the person picks one. */
export abstract class Picker extends Localized {
  static override styles = [theme, styles];
  static override properties: PropertyDeclarations = { value: {} };

  declare value: string | undefined;

  protected renderPicker({ label, chosen, chosenName, rows, empty, note, actions }: Content): TemplateResult {
    const name = chosenName ?? rows.find(({ value }) => value === chosen)?.name ?? this.t('picker.none');
    const list =
      rows.length > 0
        ? html`<div role="radiogroup" aria-label=${label}>
            ${rows.map((row) => this.#row(row, row.value === chosen))}
          </div>`
        : html`<p class="empty" part="empty">${empty}</p>`;
    return html`<div class="bar" @keydown=${this.#closeOnKey}>
      <button class="opener" part="button" popovertarget="panel" aria-label="${label}: ${name}">${name}</button>
      ${this.renderPanel('panel', list)}
      <span class="muted" part="note">${note}</span>
      ${actions}
    </div>`;
  }

  /** The popover of the button whose `popovertarget` is `id`. */
  protected renderPanel(id: string, content: TemplateResult): TemplateResult {
    return html`<div
      class="panel"
      id=${id}
      part="panel"
      popover
      @beforetoggle=${this.#place}
      @toggle=${this.#focusChoice}
    >
      ${content}
    </div>`;
  }

  #row(row: Row, isChosen: boolean): TemplateResult {
    const pick = (): void => {
      this.value = row.value;
      this.dispatchEvent(new CustomEvent('change', { detail: row.value, bubbles: true }));
    };
    // The arrow keys click too, with no pointer, and leave the list open.
    const close = (event: MouseEvent): void =>
      void (event.detail > 0 && setTimeout(() => this.#openPanel?.hidePopover()));
    return html`<div class="row" part="row">
      <label @click=${close}>
        <input type="radio" name="choice" .checked=${isChosen} @change=${pick} />
        <span><b>${row.name}</b><small class="muted">${row.note}</small></span>
      </label>
      ${row.link && link(row.link.href, row.link.text, `${row.link.text}: ${row.name}`)}
    </div>`;
  }

  get #openPanel(): HTMLElement | null {
    return this.renderRoot.querySelector(':popover-open');
  }

  #openerOf(panel: HTMLElement): HTMLElement {
    return this.renderRoot.querySelector(`[popovertarget=${panel.id}]`)!;
  }

  /** Beside the button, on the side with more room, and within the window. */
  readonly #place = (event: ToggleEvent): void => {
    if (event.newState !== 'open') return;
    const panel = event.target as HTMLElement;
    const { top, bottom, left } = this.#openerOf(panel).getBoundingClientRect();
    const isAbove = top > innerHeight - bottom;
    Object.assign(panel.style, {
      top: isAbove ? '' : `${bottom + 4}px`,
      bottom: isAbove ? `${innerHeight - top + 4}px` : '',
      left: `clamp(0.5rem, ${left}px, 100vw - 22.5rem)`,
      maxHeight: `${Math.max(top, innerHeight - bottom) - 12}px`,
    });
  };

  readonly #focusChoice = (event: ToggleEvent): void => {
    if (event.newState === 'open') {
      const panel = event.target as HTMLElement;
      (panel.querySelector<HTMLElement>(':checked') ?? panel.querySelector<HTMLElement>('input, button'))?.focus();
    }
  };

  readonly #closeOnKey = (event: KeyboardEvent): void => {
    const panel = this.#openPanel;
    if (!panel) return;
    if (event.key !== 'Escape' && !(event.key === 'Enter' && event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    panel.hidePopover();
    this.#openerOf(panel).focus();
  };
}
