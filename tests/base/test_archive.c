#include "testing.h"

#include <pautoml/support.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const float NUMBERS[] = {1.5F, -2.0F, 3e30F};

static pautoml_status pack(pautoml_writer *writer, const void *text, pautoml_error *error)
{
    (void)error;
    pautoml_write_text(writer, text);
    pautoml_write_u64(writer, 3);
    pautoml_write_array(writer, NUMBERS, 3, sizeof(float));
    return PAUTOML_OK;
}

static pautoml_status unpack(pautoml_reader *reader, void *text, pautoml_error *error)
{
    snprintf(text, 16, "%s", pautoml_read_text(reader));
    float *numbers = pautoml_read_array(reader, pautoml_read_count(reader, 4), sizeof(float));
    pautoml_read_check(reader, numbers != NULL && numbers[2] == NUMBERS[2]);
    free(numbers);
    return pautoml_reader_status(reader, error);
}

static pautoml_status unpack_too_much(pautoml_reader *reader, void *unused, pautoml_error *error)
{
    (void)unused;
    ck_assert_uint_eq(pautoml_read_count(reader, 1), 0);
    return pautoml_reader_status(reader, error);
}

START_TEST(a_file_round_trips_and_names_its_kind)
{
    char text[16];
    OK(pautoml_archive_save("archive.bin", PAUTOML_FILE_MATRIX, pack, "h\xC3\xA9llo", &err));
    OK(pautoml_archive_load("archive.bin", PAUTOML_FILE_MATRIX, unpack, text, &err));
    ck_assert_str_eq(text, "h\xC3\xA9llo");
    FAILS(pautoml_archive_load("archive.bin", PAUTOML_FILE_MODEL, unpack, text, &err),
          PAUTOML_ERR_FORMAT, "holds an error matrix, not a model");
    FAILS(pautoml_archive_load("archive.bin", PAUTOML_FILE_MATRIX, unpack_too_much, NULL, &err),
          PAUTOML_ERR_FORMAT, "damaged");
    FAILS(pautoml_archive_load("absent.bin", PAUTOML_FILE_MATRIX, unpack, text, &err),
          PAUTOML_ERR_IO, "absent.bin");
}
END_TEST

START_TEST(every_cut_and_changed_byte_is_refused)
{
    char text[16];
    pautoml_buffer *file = NULL;
    OK(pautoml_archive_pack(&file, PAUTOML_FILE_MATRIX, pack, "hello", &err));
    const size_t size = pautoml_buffer_size(file);
    unsigned char bytes[128];
    for (size_t i = 0; i < size; i++) {
        memcpy(bytes, pautoml_buffer_data(file), size);
        FAILS(pautoml_archive_unpack(bytes, i, PAUTOML_FILE_MATRIX, unpack, text, &err),
              PAUTOML_ERR_FORMAT, "it");
        bytes[i] ^= 0xFFU;
        FAILS(pautoml_archive_unpack(bytes, size, PAUTOML_FILE_MATRIX, unpack, text, &err),
              PAUTOML_ERR_FORMAT, i == 8 ? "newer" : "it");
    }
    pautoml_buffer_free(file);
}
END_TEST

START_TEST(replacing_a_file_keeps_its_link_and_privacy)
{
    unlink("link.bin");
    OK(pautoml_file_write("private.bin", "old", 3, &err));
    ck_assert_int_eq(chmod("private.bin", 0600), 0);
    ck_assert_int_eq(symlink("private.bin", "link.bin"), 0);
    OK(pautoml_file_write("link.bin", "newer", 5, &err));
    struct stat about;
    ck_assert_int_eq(stat("private.bin", &about), 0);
    ck_assert_uint_eq(about.st_mode & 0777U, 0600);
    ck_assert_int_eq(about.st_size, 5);
    FAILS(pautoml_file_write("no/such/folder", "x", 1, &err), PAUTOML_ERR_IO, "no/such/folder");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_file_round_trips_and_names_its_kind);
    tcase_add_test(tests, every_cut_and_changed_byte_is_refused);
    tcase_add_test(tests, replacing_a_file_keeps_its_link_and_privacy);
}
