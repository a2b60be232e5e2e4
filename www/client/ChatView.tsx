import { useChat } from '@ai-sdk/react';
import { Banner } from 'keepturn/react';
import { type ReactElement, useEffect } from 'react';
import { Composer } from './Composer';
import { Message } from './Message';
import { Steers } from './Steers';
import type { Conversation } from './conversations';
import { awaitOutcome } from './news';

const SUGGESTIONS = [
  'Plan the quarterly report',
  'Email the team the summary',
  'I was charged twice',
  'Research the market for heat pumps',
];

export function ChatView({ conversation }: { conversation: Conversation }): ReactElement {
  const { id, chat, keep } = conversation;
  const { messages, status, sendMessage, addToolApprovalResponse } = useChat({ chat });
  const isBusy = status === 'submitted' || status === 'streaming';
  const beingAnswered = isBusy ? messages.findLast(({ role }) => role === 'user')?.id : undefined;
  useEffect(() => {
    if (beingAnswered) awaitOutcome(id);
  }, [id, beingAnswered]);
  const send = (text: string, agent?: string): void =>
    void sendMessage({ text, metadata: agent ? { agent } : undefined });

  return (
    <main className="chat">
      <div className="scroll" tabIndex={0}>
        <div className="column messages">
          {messages.length === 0 && (
            <div className="welcome">
              <h2>Send, and walk away</h2>
              <p>Pick a way for the provider to fail, then ask for something.</p>
              <div className="chips">
                {SUGGESTIONS.map((text) => (
                  <button key={text} onClick={() => send(text)}>
                    {text}
                  </button>
                ))}
              </div>
            </div>
          )}
          {messages.map((message) => (
            <Message key={message.id} message={message} onApproval={addToolApprovalResponse} />
          ))}
        </div>
      </div>
      <div className="column bottom">
        <Banner of={keep} />
        <Steers keep={keep} />
        <Composer conversation={conversation} messages={messages} isBusy={isBusy} onSend={send} />
      </div>
    </main>
  );
}
