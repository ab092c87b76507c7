import { ToolRefusal } from '../../shared/tools.ts';
import { checkChoice, DATE, officeTool, within, type Office, type OfficeTool, type Row } from '../office.ts';

const PLOT_VALUES = [
  'total_visits',
  'session_duration_seconds',
  'user_engaged',
  'visits_direct',
  'visits_referral',
  'visits_search_engine',
  'visits_social_media',
];
const PLOT_TYPES = ['bar', 'line', 'scatter', 'histogram'];
const range = { time_min: DATE, time_max: DATE };

/** Measures the visits of each day in the range. */
function daily(
  office: Office,
  input: Partial<typeof range>,
  measure: (visits: Row[]) => number,
): Record<string, number> {
  const visits = office.visits.filter((visit) => within(visit.date_of_visit, input.time_min, input.time_max));
  const byDay = Map.groupBy(visits, (visit) => visit.date_of_visit!);
  return Object.fromEntries([...byDay.keys()].sort().map((day) => [day, measure(byDay.get(day)!)]));
}

export const analyticsTools: OfficeTool[] = [
  officeTool({
    name: 'analytics.get_visitor_information_by_id',
    description: "Lists a visitor's visits to the website.",
    required: { visitor_id: "The visitor's id" },
    run(office, { visitor_id }) {
      const visits = office.visits.filter((visit) => visit.visitor_id === visitor_id);
      if (visits.length === 0) throw new ToolRefusal(`Nothing has the visitor_id ${visitor_id}.`);
      return visits;
    },
  }),
  officeTool({
    name: 'analytics.total_visits_count',
    description: 'Counts the visits on each day.',
    required: {},
    optional: range,
    run: (office, input) => daily(office, input, (visits) => visits.length),
  }),
  officeTool({
    name: 'analytics.engaged_users_count',
    description: 'Counts the engaged users on each day.',
    required: {},
    optional: range,
    run: (office, input) =>
      daily(office, input, (visits) => visits.filter((visit) => visit.user_engaged === 'True').length),
  }),
  officeTool({
    name: 'analytics.traffic_source_count',
    description: 'Counts the visits from one source on each day.',
    required: {},
    optional: { ...range, traffic_source: 'direct, referral, search engine or social media' },
    run(office, input) {
      const isFromSource = (visit: Row): boolean =>
        !input.traffic_source || visit.traffic_source === input.traffic_source;
      return daily(office, input, (visits) => visits.filter(isFromSource).length);
    },
  }),
  officeTool({
    name: 'analytics.get_average_session_duration',
    description: 'Gives the mean length of a visit on each day, in seconds.',
    required: {},
    optional: range,
    run: (office, input) =>
      daily(
        office,
        input,
        (visits) => visits.reduce((sum, visit) => sum + Number(visit.session_duration_seconds), 0) / visits.length,
      ),
  }),
  officeTool({
    name: 'analytics.create_plot',
    description: 'Draws a chart, and returns the path of its file.',
    writes: true,
    required: { ...range, value_to_plot: PLOT_VALUES.join(', '), plot_type: PLOT_TYPES.join(', ') },
    run(office, { time_min, time_max, value_to_plot, plot_type }) {
      checkChoice('value_to_plot', value_to_plot, PLOT_VALUES);
      checkChoice('plot_type', plot_type, PLOT_TYPES);
      const path = `plots/${time_min}_${time_max}_${value_to_plot}_${plot_type}.png`;
      office.plots = [...office.plots, { path }];
      return path;
    },
  }),
];
