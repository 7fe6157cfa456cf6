// The names of the page that begins a session.

/** As in `/users/sign_in`, `wp-login.php` and `Special:UserLogin`. */
const LOGIN_NAME = /^(?:\w+:)?(?:user|wp-|service)?(?:log|sign)[-_]?(?:in|on)(?:\.\w{1,6})?(?:;.*)?$/i;

export const namesLogin = ({ pathname, searchParams, hash }: URL): boolean =>
  [...pathname.split("/"), ...hash.split(/[/?]/).slice(1, 3), ...searchParams.values()].some((part) =>
    LOGIN_NAME.test(part),
  );
