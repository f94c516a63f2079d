// Talking to the server.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function request(path, options) {
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw new Refusal("The table is not answering. Is golf play --web still running?", 0);
  }
  const body = await response.json().catch(() => ({ error: "The table could not do that." }));
  if (!response.ok) throw new Refusal(body.error, response.status);
  return body;
}

export const get = (path) => request(path);

export const post = (path, body) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
