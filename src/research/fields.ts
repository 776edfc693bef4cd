import type { Field } from '../web/contract.ts';

/** English words that name a kind of source. Ones with a common second sense, such as "model" alone, are left out. */
const CUES: [Field, RegExp][] = [
  [
    'papers',
    /\b(papers|(research|original|scientific|the) paper|studies|preprints?|arxiv|doi|peer.reviewed|meta.analys[ie]s|(systematic|literature) reviews?|(clinical|controlled|randomi[sz]ed) trials?|(scientific|academic) (literature|evidence|research))\b/i,
  ],
  [
    'code',
    /\b(github|repos?|repositor(y|ies)|open.source|source code|sdks?|npm|pypi|(software|python|javascript|typescript|rust|java|go) (librar(y|ies)|packages?|frameworks?|crates?))\b/i,
  ],
  [
    'models',
    /\b(hugging ?face|llms?|open.weights?|pre.?trained|fine.?tuned|gguf|(language|embedding|diffusion|speech|vision) models?)\b/i,
  ],
  [
    'books',
    /\b(books|(the|a|which|what) (book|novel)(?! (approach|method|way))|novels|textbooks?|e.?books?|isbn|memoirs?)\b/i,
  ],
];

/** The fields whose specialist backends suit a question. */
export const fieldsOf = (question: string): Field[] =>
  CUES.flatMap(([field, cue]) => (cue.test(question) ? field : []));
