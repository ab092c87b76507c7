import { ToolRefusal } from '../../shared/tools.ts';
import {
  addRow,
  checkChoice,
  DATE,
  deleteRow,
  matching,
  officeTool,
  SEARCH_LIMIT,
  updateRow,
  within,
  type OfficeTool,
} from '../office.ts';

const STATUSES = ['Qualified', 'Won', 'Lost', 'Lead', 'Proposal'];
const PRODUCTS = ['Software', 'Hardware', 'Services', 'Consulting', 'Training'];
const customer_id = "The customer's id, of 8 digits";
const mainColumns = {
  customer_name: 'The full name',
  assigned_to_email: "The colleague's address",
  status: STATUSES.join(', '),
};
const searchColumns = { customer_email: "The customer's address", product_interest: PRODUCTS.join(', ') };
const otherColumns = {
  ...searchColumns,
  customer_phone: 'A phone number',
  last_contact_date: DATE,
  notes: 'Free text',
  follow_up_by: DATE,
};
const FIELDS = Object.keys({ ...mainColumns, ...otherColumns });

export const customerTools: OfficeTool[] = [
  officeTool({
    name: 'customer_relationship_manager.search_customers',
    description: `Lists the first ${SEARCH_LIMIT} customers that match all of the given filters. Give at least one.`,
    required: {},
    optional: {
      ...mainColumns,
      ...searchColumns,
      last_contact_date_min: DATE,
      last_contact_date_max: DATE,
      follow_up_by_min: DATE,
      follow_up_by_max: DATE,
    },
    run(office, input) {
      if (!Object.values(input).some(Boolean)) throw new ToolRefusal('Give at least one filter.');
      const { last_contact_date_min, last_contact_date_max, follow_up_by_min, follow_up_by_max, ...filters } = input;
      return matching(office.customers, filters)
        .filter((customer) => within(customer.last_contact_date, last_contact_date_min, last_contact_date_max))
        .filter((customer) => within(customer.follow_up_by, follow_up_by_min, follow_up_by_max))
        .slice(0, SEARCH_LIMIT);
    },
  }),
  officeTool({
    name: 'customer_relationship_manager.add_customer',
    description: 'Adds a customer, and returns the id.',
    writes: true,
    required: mainColumns,
    optional: otherColumns,
    run: (office, customer) =>
      addRow(office, 'customers', {
        ...Object.fromEntries(FIELDS.map((field) => [field, ''])),
        ...customer,
        assigned_to_email: customer.assigned_to_email.toLowerCase(),
        customer_email: customer.customer_email?.toLowerCase() ?? '',
      }),
  }),
  officeTool({
    name: 'customer_relationship_manager.delete_customer',
    description: 'Deletes a customer.',
    writes: true,
    required: { customer_id },
    run: (office, input) => deleteRow(office, 'customers', input.customer_id),
  }),
  officeTool({
    name: 'customer_relationship_manager.update_customer',
    description: "Changes one field of a customer's record.",
    writes: true,
    required: { customer_id, field: FIELDS.join(', '), new_value: 'The new value' },
    run(office, { customer_id, field, new_value }) {
      checkChoice('field', field, ['customer_id', ...FIELDS]);
      if (field === 'status') checkChoice(field, new_value, STATUSES);
      if (field === 'product_interest') checkChoice(field, new_value, PRODUCTS);
      return updateRow(office, 'customers', customer_id, field, new_value);
    },
  }),
];
