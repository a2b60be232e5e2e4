import { useChat } from '@ai-sdk/react';
import { useAutoReplyState } from 'keepturn/react';
import type { ReactElement } from 'react';
import { FaultPanel } from './FaultPanel';
import { LanguageSwitch } from './LanguageSwitch';
import { NotifyButton } from './NotifyButton';
import { type Conversation, startConversation, titleOf, useConversations } from './conversations';
import { NEWS_TEXTS, useNews } from './news';

const PAGE_NAMES = { '/agents': 'Agents and models', '/settings': 'Auto-reply rules', '/errors': 'Inspect an error' };

function Row({ of: { id, chat, keep }, isCurrent }: { of: Conversation; isCurrent: boolean }): ReactElement {
  const { messages, status } = useChat({ chat });
  const state = useAutoReplyState(keep);
  const news = useNews(id);
  const activity =
    state.phase === 'idle' ? (status === 'streaming' || status === 'submitted') && 'working' : state.phase;
  return (
    <a href={`#${id}`} aria-current={isCurrent ? 'page' : undefined}>
      <span>{titleOf(messages)}</span>
      {news && <b className={`news ${news}`}>{NEWS_TEXTS[news]}</b>}
      {activity && !news && <i className={`dot ${activity}`} title={activity} />}
    </a>
  );
}

export function Sidebar({ page }: { page: string }): ReactElement {
  const conversations = useConversations();
  return (
    <aside className="sidebar">
      <h1>keepturn</h1>
      <button onClick={() => location.assign(`#${startConversation()}`)}>New conversation</button>
      <nav className="conversations" aria-label="Conversations">
        {conversations.map((conversation) => (
          <Row key={conversation.id} of={conversation} isCurrent={conversation.id === page} />
        ))}
      </nav>
      <NotifyButton />
      <FaultPanel />
      <nav aria-label="Pages">
        {Object.entries(PAGE_NAMES).map(([path, name]) => (
          <a key={path} href={`#${path}`} aria-current={path === page ? 'page' : undefined}>
            {name}
          </a>
        ))}
      </nav>
      <LanguageSwitch />
    </aside>
  );
}
