// What a host sends of a tour (lessons/lesson.py, or tour_host.ts), and what the view keeps of it.

export type Formula = [tag: string, attributes: Record<string, string>, ...children: (Formula | string)[]];
export type Numbers = Record<string, number>; // that only the view knows, by their names in a tour

export interface Lesson {
  number: number; // a page may lack some
  links: string[]; // that open it, as `lesson=`. An address gets the first
  title: string;
  say: string;
  ask: string;
  control: string;
  show: string; // a tab under the play bar, or a room
  lab: object;
  terms: boolean;
  predict: string;
  choices: string[];
  formulas: Record<string, Formula>; // by their source, with its dollar signs
  awaits: "played" | "used" | null; // what the host cannot tell from the scene
  sees: string[];
}

export interface Script {
  title: string;
  short: number; // of the short path's last step
  steps: Lesson[];
}

export interface Verdict {
  answer: string; // empty until the action is done
  problem: string;
  outcome: string; // the right choice, if one is
}

/** What a student has done in one step. */
export interface Work {
  prediction?: string;
  outcome?: string;
  explanation?: string;
  scene?: object; // of the explorer, the playground or the lab
}
