constant char kDigits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// Every three bytes become four characters.
kernel void base64(global const uchar* in, global uchar* out, int triples) {
  int i = get_global_id(0);
  if (i >= triples) return;
  uint bits = (in[3 * i] << 16) | (in[3 * i + 1] << 8) | in[3 * i + 2];
  out[4 * i] = kDigits[bits >> 18];
  out[4 * i + 1] = kDigits[(bits >> 12) & 63];
  out[4 * i + 2] = kDigits[(bits >> 6) & 63];
  out[4 * i + 3] = kDigits[bits & 63];
}

// The checksum of each record, a byte at a time from a table.
kernel void crc32(global const uchar* records, constant uint* table, global uint* sums, int n,
                  int size) {
  int record = get_global_id(0);
  if (record >= n) return;
  uint crc = 0xFFFFFFFF;
  for (int i = 0; i < size; i++) crc = table[(crc ^ records[record * size + i]) & 255] ^ (crc >> 8);
  sums[record] = ~crc;
}

#define LONGEST_WORD 16

// Levenshtein's distance from a query to each word of a dictionary, with one row of the table.
kernel void edit_distance(global const uchar* words, global const int* lengths,
                          constant uchar* query, global int* distances, int n, int query_length) {
  int word = get_global_id(0);
  if (word >= n) return;
  int row[LONGEST_WORD + 1];
  for (int j = 0; j <= query_length; j++) row[j] = j;
  for (int i = 0; i < lengths[word]; i++) {
    uchar letter = words[word * LONGEST_WORD + i];
    int diagonal = row[0];
    row[0] = i + 1;
    for (int j = 1; j <= query_length; j++) {
      int replaced = diagonal + (letter != query[j - 1]);
      diagonal = row[j];
      row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
    }
  }
  distances[word] = row[query_length];
}

// Marks each place in a text where a word starts.
kernel void find_word(global const uchar* text, constant uchar* word, global uchar* found,
                      int places, int word_length) {
  int i = get_global_id(0);
  if (i >= places) return;
  int matched = 0;
  while (matched < word_length && text[i + matched] == word[matched]) matched++;
  found[i] = matched == word_length;
}
