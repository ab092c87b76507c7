import {
  addRow,
  contains,
  deleteRow,
  officeTool,
  readField,
  SEARCH_LIMIT,
  TIME,
  timeBound,
  updateRow,
  within,
  type OfficeTool,
} from '../office.ts';

const event_id = "The event's id, of 8 digits";
const field = 'event_name, participant_email, event_start or duration';

export const calendarTools: OfficeTool[] = [
  officeTool({
    name: 'calendar.get_event_information_by_id',
    description: 'Reads one field of an event.',
    required: { event_id, field },
    run: (office, input) => readField(office, 'events', input.event_id, input.field),
  }),
  officeTool({
    name: 'calendar.search_events',
    description: `Lists the first ${SEARCH_LIMIT} events that match and that start between two times.`,
    required: {},
    optional: { query: "Text in the event's name or its participant's address", time_min: TIME, time_max: TIME },
    run(office, { query, time_min, time_max }) {
      const [min, max] = [timeBound(time_min), timeBound(time_max)];
      return office.events
        .filter((event) => contains(event.event_name, query) || contains(event.participant_email, query))
        .filter((event) => within(event.event_start, min, max))
        .slice(0, SEARCH_LIMIT);
    },
  }),
  officeTool({
    name: 'calendar.create_event',
    description: 'Books an event, and returns its id.',
    writes: true,
    required: { event_name: 'The title', participant_email: 'An address', event_start: TIME, duration: 'Minutes' },
    run: (office, input) =>
      addRow(office, 'events', { ...input, participant_email: input.participant_email.toLowerCase() }),
  }),
  officeTool({
    name: 'calendar.delete_event',
    description: 'Cancels an event.',
    writes: true,
    required: { event_id },
    run: (office, input) => deleteRow(office, 'events', input.event_id),
  }),
  officeTool({
    name: 'calendar.update_event',
    description: 'Changes one field of an event.',
    writes: true,
    required: { event_id, field, new_value: 'The new value' },
    // As in the original, any field is taken, and an unknown one spoils the table.
    run: (office, input) => updateRow(office, 'events', input.event_id, input.field, input.new_value),
  }),
];
