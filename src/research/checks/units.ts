import { fold, type Span } from '../../text/words.ts';
import { rowsOf } from './fault.ts';

export interface Unit {
  name: string;
  /** What it measures. */
  kind: string;
}

/** A row is one unit, with its spellings. An underscore stands for a space. */
const TABLES: Record<string, string> = {
  money: `dollars $ usd dollar dolares dollari доллар долларов доллара 美元 ドル|euros € eur euro евро 欧元 ユーロ
pounds £ gbp pound pfund livres libras lb lbs 英镑 ポンド|yen ¥ jpy 円 日元|yuan cny rmb 元|rupees ₹ inr rupee|francs chf franc franken
roubles ₽ rubles руб рублей|cents ¢ cent`,
  share: `percent % per_cent pct prozent procent pour_cent por_ciento por_cento процент процента процентов パーセント
percentage_points percentage_point pp prozentpunkte prozentpunkten points_de_pourcentage puntos_porcentuales|basis_points`,
  length: `kilometres km kilometre kilometer kilometers kilometern kilometros км 公里|metres m metre meter meters metern metros м 米
centimetres cm centimetre centimeter centimeters|millimetres mm millimetre millimeter millimeters|nanometres nm nanometers
miles mi mile meilen millas|feet ft foot|inches inch|yards yard`,
  area: 'square_kilometres km^2 km2 sq_km square_kilometers|square_miles sq_mi|square_metres m^2 m2 square_meters|square_feet sq_ft|hectares ha hectare|acres acre',
  speed: 'km/h kph kmh kilometres_per_hour kilometers_per_hour|mph miles_per_hour miles_an_hour|knots',
  weight: `kilograms kg kilogram kilos kilogramm кг 公斤|grams g gram gramm|milligrams mg milligram|micrograms μg mcg
tonnes tonne tons ton tonnen toneladas тонн 吨|ounces oz ounce`,
  volume: 'litres l litre liter liters|millilitres ml milliliters|gallons gallon|barrels barrel',
  time: `milliseconds ms millisecond|seconds sec second sekunden secondes segundos секунд 秒|minutes min mins minute minuten minutos минут 分钟
hours h hr hrs hour stunden heures horas часов часа 小时 時間|days day tage tagen jours dias дней дня 天|weeks week wochen semaines semanas
months month monate monaten mois meses месяцев 个月|years year yr yrs jahre jahren ans annees anos лет`,
  data: 'bytes byte|kilobytes kb kib|megabytes mb mib megabyte|gigabytes gb gib gigabyte|terabytes tb tib terabyte|kbps|mbps mbit/s|gbps gbit/s',
  power:
    'watts w watt|kilowatts kw kilowatt|megawatts mw megawatt|gigawatts gw gigawatt|kwh kilowatt_hours|mwh megawatt_hours|gwh gigawatt_hours|twh terawatt_hours',
  frequency: 'hertz hz|khz|mhz megahertz|ghz gigahertz',
  temperature: '°c degrees_celsius grad_celsius celsius|°f degrees_fahrenheit fahrenheit',
};

const UNITS = new Map(
  Object.entries(TABLES).flatMap(([kind, table]) =>
    rowsOf(table).flatMap((row) => {
      const spellings = row.map((spelling) => fold(spelling).replaceAll('_', ' '));
      return spellings.map((spelling): [string, Unit] => [spelling, { name: spellings[0] ?? spelling, kind }]);
    }),
  ),
);
const SPELLINGS = [...UNITS.keys()].sort((a, b) => b.length - a.length).map((unit) => unit.replace(/[$^]/g, '\\$&'));
const AFTER = new RegExp(`^ ?(?:(?:de|us|u\\.s\\.|metric) |d['’])?(${SPELLINGS.join('|')})(?![a-zа-я\\d])`, 'u');
const BEFORE = /(\p{Sc}|\b(?:usd|eur|gbp|jpy|cny|rmb|inr|chf)) ?$/u;
const REACH = 30;

/** The unit or currency that stands beside a number. */
export function unitAt(text: string, { start, end }: Span): Unit | undefined {
  const before = BEFORE.exec(fold(text.slice(Math.max(0, start - 5), start)));
  const after = AFTER.exec(
    fold(text.slice(end, end + REACH))
      .replaceAll('-', ' ')
      .replace('° ', '°'),
  );
  return UNITS.get(before?.[1] ?? after?.[1] ?? '');
}
