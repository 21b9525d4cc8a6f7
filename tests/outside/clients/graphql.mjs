// A small library, served by graphql-http and graphql-js.
import { createServer } from "node:http";
import { buildSchema } from "graphql";
import { createHandler } from "graphql-http/lib/use/http";

const schema = buildSchema(process.env.SCHEMA);
const books = [{ id: "1", title: "Tides", genre: "FACT", author: { id: "a", name: "Anonymous" } }];
const rootValue = {
  books: ({ filter, first }) => books.filter((book) => !filter?.genre || book.genre === filter.genre).slice(0, first),
  book: ({ id }) => books.find((book) => book.id === id),
  broken: () => {
    throw new Error("out of order");
  },
  addBook: ({ input }) => ({ book: books[books.push({ id: String(books.length + 1), ...input }) - 1] }),
};
const handle = createHandler({ schema, rootValue });
createServer((request, response) => {
  if (request.headers.authorization === "Bearer secret") handle(request, response);
  else response.writeHead(401).end();
}).listen(Number(process.env.PORT), "127.0.0.1");
