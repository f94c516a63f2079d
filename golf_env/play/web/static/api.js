// Talking to the server.

export class Refusal extends Error {
  /** `field` names the house rule that is at fault, if one is. */
  constructor(message, status, field = null) {
    super(message);
    Object.assign(this, { status, field });
  }
}

async function request(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Refusal("The table is not answering. Is golf play --web still running?", 0);
  }
  const body = await response.json().catch(() => ({ error: "The table could not do that." }));
  if (!response.ok) throw new Refusal(body.error, response.status, body.field);
  return body;
}

export const get = (path) => request(path);

export const postText = (path, body) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });

export const post = (path, body = {}) => postText(path, JSON.stringify(body));
