import { describe, expect, it } from 'vitest';
import { findFaults } from '../../src/research/checks/checks.ts';

const HONEST = [
  ['The city has 1.2 million residents.', 'Some 1,200,000 people live in the city.'],
  ['It runs three plants.', 'It has 3 plants.'],
  ['It employs 125 people.', 'It has one hundred and twenty-five staff.'],
  ['Sales were about $1.2 billion.', 'Sales came to 1,234 million dollars.'],
  ['More than 400 people came.', 'In all, 432 people came.'],
  ['It costs $5m.', 'The price is USD 5 million.'],
  ['It needs at least 3 million rows.', 'It needs 3 to 5 million rows.'],
  ['Turnout was 50%.', 'Half of the voters turned out.'],
  ['It ran from 2019 to 2020.', 'It ran in 2019–20.'],
  ['It opened on 5 March 2021.', 'The opening was on March 5th, 2021.'],
  ['It opened in March 2021.', 'Opened: 2021-03-05'],
  ['Revenue rose by 5 percent.', 'Sales rose 5%.'],
  ['Today Acme sells anvils.', 'Anvils are sold by Acme.'],
  ['The WHO backs the Italian plan.', 'The World Health Organization backs the plan of Italy.'],
  ['It is sold in the US.', 'It is sold in the United States.'],
  ['She called it "a fine day\'s work."', 'A fine day’s work, she said.'],
  ['The guide is on example.com.', 'See https://www.example.com/guide.'],
  ['It is written for Node.js.', 'It targets Node.js alone.'],
  ['The tool lacks support for proxies.', 'The tool does not support proxies.'],
  ['The tool works on Linux.', 'The tool works on Linux, but does not work on Windows.'],
  ['The tool is fast.', 'The tool is not only fast but small.'],
  ['The drug might reduce pain.', 'The drug may reduce pain.'],
  ['The bridge opened to traffic.', 'In May the bridge opened to traffic.'],
  [
    'Der Umsatz der Firma stieg am 5. März 2021 auf 1,2 Millionen Euro.',
    'On March 5, 2021 the sales of the firm rose to €1,200,000.',
  ],
  ['Das Unternehmen baut ein Werk in der Stadt.', 'Die Firma errichtet eine Fabrik in dem Ort.'],
  ['The firm has three plants in Munich and Germany.', 'Die Firma hat drei Werke in München und Deutschland.'],
  ['The population of Tokyo was 14 million in March 2020.', '東京の人口は2020年3月に1400万人でした。'],
  ['该公司有120万名用户。', 'The company has 1.2 million users.'],
];

const FAULTY = [
  ['figure', 'The city has 1.3 million residents.', 'The city has 1,200,000 residents.'],
  ['figure', 'It has 1.2 billion users.', 'It has 1.2 million users.'],
  ['figure', 'It has four plants.', 'It has 3 plants.'],
  ['figure', 'It has 12 plants.', 'It has 120 plants.'],
  ['figure', 'It has 400 staff.', 'It has 432 staff.'],
  ['figure', 'It has about 500 staff.', 'It has 432 staff.'],
  ['figure', 'It has more than 400 staff.', 'It has 395 staff.'],
  ['figure', 'It needs Python 3.1.', 'It needs Python 3.10.'],
  ['figure', 'It works at 5 °C.', 'It works at -5 °C.'],
  ['figure', 'It has 5 halls.', 'Its halls opened on 5 March.'],
  ['figure', '该公司有130万名用户。', 'The company has 1.2 million users.'],
  ['unit', 'The road is 40 miles long.', 'The road is 40 km long.'],
  ['unit', 'It costs €5 million.', 'It costs $5 million.'],
  ['unit', 'The rate rose 2%.', 'The rate rose 2 percentage points.'],
  ['date', 'It opened on 5 April 2021.', 'It opened on 5 March 2021.'],
  ['date', 'It opened in March 2020.', 'It opened in March 2021 and was planned in June 2020.'],
  ['name', 'It was founded by Mara Holt.', 'It was founded by Mara Lind.'],
  ['name', 'Mara Lind founded it.', 'Jonas Lind founded it.'],
  ['name', 'It is made in Austria.', 'It is made in Australia.'],
  ['name', 'Globex bought the mill.', 'In the end Acme bought the mill.'],
  ['name', 'Die Firma wurde von Mara Holt gegründet.', 'Die Firma wurde von Jonas Lind gegründet.'],
  ['name', 'The firm was bought by Globex.', 'Die Firma wurde von Acme gekauft.'],
  ['quotation', 'She called it "a great result".', 'She called it a good result.'],
  ['quotation', 'She called it “safe”.', 'She called it unsafe.'],
  ['quotation', 'Sie nannte es „sehr gut“.', 'Sie nannte es gut.'],
  ['address', 'See https://example.com/guide?q=secret.', 'See https://example.com/guide.'],
  ['address', 'See https://example.com/gui', 'See https://example.com/guide.'],
  ['address', 'See ample.com for more.', 'See example.com for more.'],
  ['address', 'Write to help@example.com.', 'See example.com.'],
  ['negation', 'The tool supports proxies.', 'The tool does not support proxies.'],
  ['negation', 'The tool doesn’t support proxies.', 'The tool supports proxies.'],
  ['negation', 'The tool works on Windows.', 'The tool works on Linux. The tool does not work on Windows.'],
  ['negation', 'Das Mittel wirkt bei den Kindern.', 'Das Mittel wirkt bei den Kindern nicht.'],
  ['negation', '该工具支持代理。', '该工具不支持代理。'],
  ['hedge', 'The drug reduces pain.', 'The drug may reduce pain.'],
  ['hedge', 'The firm sold its mill.', 'The firm reportedly sold its mill.'],
];

describe('the hard faults of a statement', () => {
  it.each(HONEST)('finds none in: %s', (statement, evidence) => {
    expect(findFaults(statement, evidence)).toEqual([]);
  });

  it.each(FAULTY)('finds a wrong %s in: %s', (kind, statement, evidence) => {
    expect(findFaults(statement, evidence).map((fault) => fault.kind)).toContain(kind);
  });
});
