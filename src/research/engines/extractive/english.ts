// What the extractive engine knows of English beyond its word forms. Other languages go by their words alone.

/** Words that ask for research and say nothing about its subject. */
export const REQUEST_WORDS = `tell explain describe find give show list compare comparison summarize summarise research
investigate overview know want need like help look suggest recommend provide discuss appreciate thanks pointer paper
example kind type way various different key main regarding related called named name people difference trade offs tradeoff pros cons someone anyone aspect work reference hi hello everyone wondering
method use offer cover option diligence due advantage drawback benefit consider question best good thing kindly`;

/** Words of one line are used for each other: a question asks for a spouse, and the source says "married". */
export const RELATED_WORDS = [
  'spouse wife husband married widow consort partner',
  'father mother parent son daughter child grandfather grandmother',
  'sibling brother sister',
  'author written novelist',
  'performer singer recorded band artist musician rapper',
  'creator created founded founder established formed developed',
  'star starring actor actress cast played',
  'film movie',
  'composer music score soundtrack',
  'located situated based headquarters headquartered',
  'owner owned acquired subsidiary',
  'studied educated graduated attended alumnus',
  'born birthplace native',
  'population inhabitants residents census',
  'price cost pricing fee charge',
  'limit maximum quota cap',
  'benefit advantage',
  'drawback disadvantage limitation downside',
  'method technique approach',
  'error exception failure',
  'performance speed faster slower overhead',
  'released launched published',
  'start begin opened',
  'added introduced',
  'nickname known called dubbed',
  'height tall',
  'length long',
  'broadcast aired premiered',
];

/** Sentences that open with one of these need the sentence before them. */
export const LEANS_BACK =
  /^(?:he|she|it|they|his|her|its|their|this|these|that|those|such|however|but|therefore|thus|instead|otherwise|also)\b/i;

export const REFERS_BACK = /\b(?:it|its|they|them|their|these|those|this|such|he|she|his|her)\b/i;

export const OPENS_A_REQUEST =
  /^(?:please )?(?:who|what|when|where|which|why|how|is|are|does|do|did|can|could|should|compare|explain|describe|find|list|summari[sz]e|research|investigate|tell|give|show|identify|assess|evaluate|review|map|write|draft|prepare|analy[sz]e|outline|check|cover|include|focus|address|consider|look)\b/i;

export const NEGATION = /\b(?:not|no|never|cannot|neither|nor|without)\b|n['’]t\b/i;

/** A lone capitalised word of this shape before a noun is no name, as in "an American film". */
export const isAdjective = (name: string, after: string): boolean =>
  /^\p{Lu}\p{Ll}+(?:an|ish|ese|ch|ic)$/u.test(name) && /^[ -](?!(?:and|in|on|is|was)\b)\p{L}/u.test(after);

export type AnswerKind = 'date' | 'money' | 'number' | 'place' | 'name' | 'fact' | 'survey';

/** The first rule that fits says what kind of answer is wanted. A survey wants many findings, the others want one. */
const ANSWER_RULES: [RegExp, AnswerKind][] = [
  [/\bhow much\b.*\b(?:cost|charge|pay)|\bwhat (?:is|was|does) .*\b(?:price|cost)\b/i, 'money'],
  [
    /\bhow (?:many|much|long|old|tall|high|far|large|big)\b|\bwhat (?:is|was) the .*\b(?:population|number|size)\b/i,
    'number',
  ],
  [
    /^(?:how|why)\b(?! did\b| was\b)|^what (?:are|were) (?:the |some )?(?:[\w-]+ ){0,2}[\w-]+s\b|\b(?:differences?|trade-?offs?|pros and cons|best way|vs|versus)\b|^(?:is|are|has|have) there\b/i,
    'survey',
  ],
  [/^when\b|\bwhen\?|\b(?:what|which) (?:year|date|day|month|decade|century)|\bdate of\b/i, 'date'],
  [/\b(?:born|died|released|founded|formed) (?:first|earlier|later)\b|\b(?:older|younger|lived longer)\b/i, 'date'],
  [/^where\b|\bwhere\?|\b(?:what|which) (?:city|town|country|state|county|region|place)\b|\bplace of\b/i, 'place'],
  [/^who|\bwhom?\?|\bname of\b/i, 'name'],
  [
    /^(?:please |(?:can|could) you )?(?:compare|explain|describe|find|list|summari[sz]e|research|investigate|tell|give|assess|evaluate|review|map|write|draft|prepare|analy[sz]e|outline)\b/i,
    'survey',
  ],
];

/** Someone who speaks of their own case wants advice, and not one fact. */
const OWN_CASE = /\b(?:we|our|[Ss]hould I)\b|(?:^|[.?] )(?:We|Our) |\b(?:overview|[Dd]ue diligence|[Ii]s it safe)\b/;

export const answerKindOf = (question: string): AnswerKind | undefined =>
  ANSWER_RULES.find(([rule]) => rule.test(question))?.[1] ?? (OWN_CASE.test(question) ? 'survey' : undefined);

/** A prompt that asks for a judgement, and a sentence that gives one. */
export const WANTS_ADVICE =
  /\b(?:should|safe|risks?|compare|versus|vs|trade-?offs?|pros|advantages?|drawbacks?|limitations?|when to|best|harden|choose|better)\b/i;
export const GIVES_ADVICE =
  /\b(?:(?:dis)?advantage|drawback|downside|benefit|limitation|caveat|restriction|pitfall|trade-?off|recommend|advis|prefer|suit(?:ed|able)|ideal|best|better|faster|slower|useful|use[- ]case|warning|caution|beware|never|(?:un|not )safe|(?:in|not )secure|vulnerab|risk|danger|bad idea|avoid)/i;

export const WARNS = /^(?:Warning|Caution|Danger|Never)\b/m;

/** What a sentence with an answer of each kind holds. */
export const ANSWER_SIGNS: Partial<Record<AnswerKind, RegExp>> = {
  date: /\b\d{3,4}\b/,
  money: /[$€£¥]\s?\d|\d\s?(?:[$€£¥]|USD|EUR|GBP|dollars|euros|cents)|\bfree\b/i,
  number:
    /\b(?!(?:1[89]|20)\d\d\b)\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred)\b/i,
  place: /\b(?:in|at|from|near) (?:the )?\p{Lu}/u,
};

/** A heading over what a page says of its subject as a whole. */
export const SUMS_UP = /^(?:[\d.]+ )?(?:introduction|overview|description|summary|about)$/i;

export const RELEASE_NOTES = /\b(?:release|what['’]s new|changelog|changes)\b/i;

export const POINTS_ELSEWHERE =
  /^(?:See|Refer to|Documentation (?:of|for)|For (?:more|further|details)|This (?:section|chapter|page|part)(?: of the \w+)? (?:describes|lists|covers|discusses|explains|provides|is))\b|\b(?:see the|listed below)\b/;
