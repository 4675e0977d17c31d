export const element = <Kind extends HTMLElement>(id: string): Kind => document.getElementById(id) as Kind;
