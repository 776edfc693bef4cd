export const column = (name, type = 'string', description = '') => ({
  name,
  type,
  description,
  isArray: false,
  isPrimary: false,
  required: false,
  format: null,
});
