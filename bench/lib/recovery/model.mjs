import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { MINUTE } from './clock.mjs';

/** Node's `fetch` ends a body that is silent for five minutes, which gives every contender a chance against silence. */
function withBodyTimeout(response) {
  const cause = Object.assign(new Error('Body Timeout Error'), {
    name: 'BodyTimeoutError',
    code: 'UND_ERR_BODY_TIMEOUT',
  });
  const start = (controller) =>
    void setTimeout(() => controller.error(new TypeError('terminated', { cause })), 5 * MINUTE);
  return new Response(response.body.pipeThrough(new TransformStream({ start })), response);
}

export function modelOf(provider) {
  async function fetch(url, init) {
    const response = await provider.fetch(url, init);
    return provider.requests.at(-1)?.trouble === 'silence' ? withBodyTimeout(response) : response;
  }
  return createOpenAICompatible({ name: 'test', baseURL: 'http://provider.test/v1', fetch })('model');
}
