// What the browser and `keepturn/server` agree on.

export const HEADERS = {
  /** In a response: the URL that resumes its turn. */
  resume: 'keepturn-resume',
  /** In a response: it is `keepturn/server` that refuses, and not the app or a proxy. */
  refusal: 'keepturn-refusal',
  /** The input's id, where its message does not tell. */
  input: 'keepturn-input',
  /** In an automatic send: the id of the message whose turn failed. */
  after: 'keepturn-after',
  /** After a reload: the id of the message whose turn is wanted. */
  turn: 'keepturn-turn',
};

export const STEER_PART = 'data-keepturn-steer';
