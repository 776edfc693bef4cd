import { z } from 'zod';
import topics from '../text/help.json' with { type: 'json' };
import { defineTool, READ_ONLY } from '../tool.ts';

type Topic = keyof typeof topics;

const NAMES = Object.keys(topics).filter((name): name is Topic => name in topics);

/** A keyword matches the start of a word. Longer ones say more, so they weigh more. */
function topicOf(question: string): Topic {
  const text = ` ${question.toLowerCase().replace(/\W+/g, ' ')}`;
  const weightOf = (name: Topic) =>
    topics[name].keywords.filter((keyword) => text.includes(` ${keyword}`)).join('').length;
  return NAMES.reduce((best, name) => (weightOf(name) > weightOf(best) ? name : best), 'overview');
}

export const help = defineTool({
  name: 'webhound_help',
  title: 'Explain Webhound',
  description:
    "Explains one topic of how Webhound works. Use it for the user's questions about Webhound itself; for a " +
    "session's problem, use webhound_diagnose. Spends nothing.",
  annotations: READ_ONLY,
  input: z.object({
    topic: z.enum(NAMES).optional().describe('What to explain.'),
    question: z.string().max(1000).optional().describe('Picks the topic, if none is given.'),
  }),
  async run(args) {
    const topic = args.topic ?? topicOf(args.question ?? '');
    const text = topics[topic];
    return {
      summary: `Help on ${topic.replaceAll('_', ' ')}.`,
      topic,
      requested_topic: args.topic ?? null,
      question: args.question ?? null,
      answer: text.answer,
      no_spend: true,
      related_tools: text.tools.map((name) => `webhound_${name}`),
      related_topics: text.related,
      agent_behavior_rules: [text.rule],
      common_mistakes: [text.mistake],
      suggested_user_facing_wording: text.wording,
    };
  },
});
