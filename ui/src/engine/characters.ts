export const HIDDEN_CHARACTER = /[\p{Cc}\p{Z}\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB\u2800]/u.source;
