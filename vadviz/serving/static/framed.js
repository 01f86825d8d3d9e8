/** A frame that keeps no cookies would ask for the token again and again, or lose its kernel at once. */

if (window.top !== window && !document.cookie.includes("_xsrf="))
  location.replace(`own-tab${location.search}`);
