import type { FakePage } from '../test/support/sites.ts';

export const DEMO_PROMPT = 'Who built the Skerrow Point lighthouse, how tall is it, and when was it automated?';

/** An invented lighthouse. Two of the pages disagree about its height. */
export const DEMO_PAGES: FakePage[] = [
  {
    title: 'A history of the Skerrow Point lighthouse',
    publishedAt: '2021-04-12',
    text: [
      'For most of the nineteenth century, ships bound for the northern ports gave the reef a wide berth. Eleven were lost there in the winter of 1866 alone, and the harbour towns petitioned for a light.',
      'Work could go on only at low water, between May and September. The masons slept in a timber barrack that was bolted to the rock, and twice had to be taken off in a gale.',
      'The Skerrow Point lighthouse was built between 1868 and 1871 by the Northern Reef Harbour Board.',
      'Its granite was cut and fitted on the mainland, then numbered, taken apart and brought over by barge. Each block is dovetailed to its neighbours, so that a course of stone acts as one piece.',
      'The lamp was first lit on the evening of 3 November 1871. No ship was lost on the reef in the thirty years that followed.',
      'Three keepers lived on the station at a time, six weeks on and two weeks off. Their logs, which survive complete, are kept in the county archive.',
    ].join('\n'),
  },
  {
    title: 'List of lights: Skerrow Point',
    publishedAt: '2024-01-08',
    text: [
      'The Skerrow Point lighthouse is 41 metres tall.',
      'It shows two white flashes every fifteen seconds, and can be seen for 22 nautical miles in clear weather.',
      'The Skerrow Point lighthouse was automated in 1988, and is now monitored from the mainland.',
    ].join('\n'),
  },
  {
    title: 'Walking the coast to Skerrow Point',
    publishedAt: '2019-07-30',
    text: [
      'The path leaves the harbour by the old lime kilns, and follows the cliff for about two hours.',
      'The Skerrow Point lighthouse is 38 metres tall.',
      'The tower is closed to visitors, but seals can be watched from the headland for most of the year.',
    ].join('\n'),
  },
  {
    title: 'The last keepers of Skerrow Point',
    publishedAt: '2018-10-02',
    text: [
      'When the Skerrow Point lighthouse was automated, its three keepers were taken off by helicopter and their cottages were sold.',
      'Solar panels replaced the diesel generators twelve years later. A technician now visits twice a year.',
    ].join('\n'),
  },
];
