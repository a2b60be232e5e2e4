import { type PropertyDeclarations, type PropertyValues, type TemplateResult, css, html, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { classify } from '../core/classify.js';
import { tellDeveloper } from '../core/developer.js';
import { type Settings, loadSettings } from '../core/settings.js';
import { init } from '../core/wasm.js';
import type { Rule } from '../generated/Rule.js';
import { Localized, define } from './base.js';
import { Reorder, reorderStyles } from './reorder.js';
import { refusal, ruleName } from './rule-form.js';
import { fieldStyles, switchStyles, theme } from './theme.js';
import { describeSend, formatDuration } from './time.js';

/** Above what the rules' own limit allows, in any encoding. */
const MAX_FILE_BYTES = 8_000_000;

const styles = css`
  .rules {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.75rem;
  }
  .name {
    font-weight: 600;
  }
  [role='switch'] {
    padding: 0 0.25rem;
    border: 0;
    background: none;
  }
  keepturn-rule-form {
    margin-bottom: 0.75rem;
    padding: 0.75rem;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
  }
`;

/** `<keepturn-rules>`: the rules of a namespace, to edit and to try. */
export class Rules extends Localized {
  static override styles = [theme, fieldStyles, switchStyles, reorderStyles, styles];
  static override properties: PropertyDeclarations = {
    namespace: {},
    rules: { state: true },
    edited: { state: true },
    notice: { state: true },
    pasted: { state: true },
  };

  declare namespace: string | undefined;
  declare private rules: Rule[] | undefined;
  declare private edited: Rule | undefined;
  declare private notice: string | undefined;
  declare private pasted: string | undefined;

  #settings!: Settings;
  #unsubscribe: (() => void) | undefined;
  readonly #reorder = new Reorder(
    this,
    () => this.#settings.getRules(),
    (rules) => this.#settings.setRules(rules),
  );

  override connectedCallback(): void {
    super.connectedCallback();
    this.#open();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#unsubscribe?.();
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has('namespace')) this.#open();
  }

  #open(): void {
    const follow = (): void => {
      this.#unsubscribe?.();
      this.#settings = loadSettings(this.namespace ?? undefined);
      if (this.isConnected) this.#unsubscribe = this.#settings.subscribe((rules) => (this.rules = rules));
    };
    init()
      .then(follow)
      .catch((error: Error) => tellDeveloper(error.message));
  }

  protected override render(): TemplateResult | typeof nothing {
    if (!this.rules) return nothing;
    const add = (): void =>
      void (this.edited = {
        ...this.#settings.getDefaults()[0]!,
        id: '',
        name: '',
        builtin: false,
        match: {},
        maxPerBurst: 5,
      });
    return html`<div class="rules" part="rules">
      <p class="muted">${this.t('rules.intro')}</p>
      <div class="buttons">
        <button class="primary" part="button add" data-opens="" @click=${add}>${this.t('rules.add')}</button>
        <button part="button" @click=${() => this.renderRoot.querySelector<HTMLElement>('[type=file]')?.click()}>
          ${this.t('rules.import')}
        </button>
        <button part="button" @click=${this.#export}>${this.t('rules.export')}</button>
        <input type="file" accept=".json,application/json" hidden @change=${this.#import} />
      </div>
      <p class="grow" role="alert" ?hidden=${!this.notice}>${this.notice}</p>
      ${this.#settings.getStorage() === 'memory' ? html`<p class="problem" part="unsaved">${this.t('rules.unsaved')}</p>` : nothing}
      ${this.#form('')}
      <ol>
        ${repeat(
          this.rules,
          ({ id }) => id,
          (rule, index) => this.#row(rule, index),
        )}
      </ol>
      ${this.#reorder.status()}
      <label
        >${this.t('tester.label')}<textarea
          part="tester"
          rows="3"
          spellcheck="false"
          @input=${(event: Event) => (this.pasted = (event.target as HTMLTextAreaElement).value)}
        ></textarea>
      </label>
      <p class="grow" part="preview" role="status">${this.#preview()}</p>
    </div>`;
  }

  #row(rule: Rule, index: number): TemplateResult {
    const name = ruleName(this, rule);
    const mayFallBack =
      rule.match.kinds?.some((kind) => ['rate_limit', 'overloaded', 'usage_limit'].includes(kind)) ?? true;
    const summary =
      rule.effect === 'stop'
        ? this.t('rules.stops')
        : this.t('rules.sends', { delay: formatDuration(rule.delayMs, this.locale), max: rule.maxPerBurst }) +
          (mayFallBack ? ` · ${this.t('rules.fallback')}` : '');
    const toggle = (): void =>
      this.#settings.setRules(this.#settings.getRules().with(index, { ...rule, enabled: !rule.enabled }));
    return html`<li class=${this.#reorder.rowClass(index)} part="rule">
      <div class="row">
        ${this.#reorder.handle(index, name)}
        <div class="grow">
          <p>
            <span class="name" id="name-${index}">${name}</span>
            ${rule.builtin ? html`<span class="badge">${this.t('rules.builtin')}</span>` : nothing}
          </p>
          <p class="muted">${summary}</p>
        </div>
        <button
          part="button edit"
          data-opens=${rule.id}
          aria-describedby="name-${index}"
          aria-expanded=${this.edited?.id === rule.id}
          @click=${() => (this.edited = rule)}
        >
          ${this.t('rules.edit')}
        </button>
        <button role="switch" part="switch" aria-checked=${rule.enabled} aria-label=${name} @click=${toggle}>
          <span class="track"></span>
        </button>
      </div>
      ${this.#form(rule.id)}
    </li>`;
  }

  #form(id: string): TemplateResult | typeof nothing {
    if (this.edited?.id !== id) return nothing;
    const close = async (): Promise<void> => {
      this.edited = undefined;
      await this.updateComplete;
      const openers = [...this.renderRoot.querySelectorAll<HTMLElement>('[data-opens]')];
      (openers.find((button) => button.dataset.opens === id) ?? openers[0])?.focus();
    };
    return html`<keepturn-rule-form
      exportparts="form, button, save"
      lang=${this.locale}
      .rule=${this.edited}
      .settings=${this.#settings}
      @done=${close}
    ></keepturn-rule-form>`;
  }

  #preview(): TemplateResult | typeof nothing {
    if (!this.pasted?.trim()) return nothing;
    const preview = this.#settings.preview(this.pasted);
    const outcome =
      'sendAt' in preview
        ? describeSend(this, preview.sendAt, Math.round((preview.sendAt - Date.now()) / 1000))
        : this.t(`reason.${preview.reason}`);
    const rule = preview.rule && this.t('tester.rule', { name: ruleName(this, preview.rule) });
    return html`<span class="name">${this.t(`kind.${classify(this.pasted).kind}`)}</span
      ><br />${[rule, outcome].filter(Boolean).join(' · ')}`;
  }

  readonly #export = (): void => {
    const href = URL.createObjectURL(new Blob([this.#settings.exportRules()], { type: 'application/json' }));
    Object.assign(document.createElement('a'), { href, download: 'keepturn-rules.json' }).click();
    URL.revokeObjectURL(href);
  };

  readonly #import = async (event: Event): Promise<void> => {
    const input = event.target as HTMLInputElement;
    const file = input.files?.[0];
    // So that the same file can be chosen again, once mended.
    input.value = '';
    if (!file) return;
    try {
      // Strict, so that a file in another encoding is refused, not read with its letters changed.
      this.#settings.importRules(
        new TextDecoder('utf-8', { fatal: true }).decode(await file.slice(0, MAX_FILE_BYTES).arrayBuffer()),
      );
      this.edited = undefined;
      this.notice = this.t('rules.imported');
    } catch (error) {
      this.notice = refusal(this, error instanceof TypeError ? new Error('the file must be saved as UTF-8') : error);
    }
  };
}

define('keepturn-rules', Rules);

declare global {
  interface HTMLElementTagNameMap {
    'keepturn-rules': Rules;
  }
}
