import type { ProblemWordings } from "../wording";

const TLS_IN_FRONT =
  "Put a TLS proxy or a tunnel in front of the listener (port 8644 by default), and give its address as `platforms.webhook.extra.public_url`.";

export const chatAppProblems = {
  chat_app_unset: ({ platform, variable }) => [
    `${platform} is not set up, or is switched off`,
    `Put its token in \`.env\`, as \`${variable}\`.`,
  ],
  chat_app_no_users: ({ platform, variable }) => [
    `${platform} has no listed user, so nobody would be heard`,
    `Put your user id in \`.env\`, as \`${variable}\`.`,
  ],
  chat_app_token_refused: ({ platform, variable }) => [
    `${platform} refused the token`,
    `Check \`${variable}\` in \`.env\`.`,
  ],
  chat_app_limiting: ({ platform, seconds }) => [
    `${platform} is limiting requests`,
    `Try again in ${seconds} s.`,
  ],
  chat_app_failed: ({ platform }) => [
    `A request to ${platform} failed`,
    "Check the network, and that the bot is in that chat.",
  ],
  chat_not_configured: ({ target }) => [
    `“${target}” is not a chat that the config names`,
    "Name a listed user, an allowed group or the home channel.",
  ],
  events_off: ({ server }) => [
    `Events are switched off for ${server}`,
    "Add `events: true` to its entry, or end the subscription.",
  ],
  public_url_needed: () => ["Events by webhook need an HTTPS address", TLS_IN_FRONT],
  callback_failed: ({ url }) => [`The server could not deliver to ${url}`, TLS_IN_FRONT],
  events_missed: () => [
    "The server has skipped some events",
    "Look at their source for what has happened meanwhile.",
  ],
  subscription_ended: () => [
    "The server has ended the subscription",
    "Ask the agent to subscribe again.",
  ],
} satisfies Partial<ProblemWordings>;
