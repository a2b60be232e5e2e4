// What the docs' examples take for granted in the reader's app.
declare const model: import('ai').LanguageModel;
declare const conversationId: string;
declare const lastMessageId: string;
declare function showDialog(): Promise<void>;
declare function ownsConversation(request: Request, conversation: string): Promise<boolean>;
declare const lastMessage: { id: string; text: string } | undefined;
declare function saveMessages(conversation: string, messages: import('ai').UIMessage[]): Promise<void>;
declare function loadMessages(conversation: string): Promise<import('ai').UIMessage[]>;
declare function signedInUser(request: Request): Promise<string>;
declare const transcript: { role: 'user' | 'assistant'; content: string }[];
declare function runAgain(action: import('keepturn').Action): Promise<void>;
