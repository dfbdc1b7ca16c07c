# Users' names and text in C and Python.

words <- function(...) unlist(strsplit(c(...), " ", fixed = TRUE))

reserved_words <- words(
  "auto break case char const continue default do double else enum extern float for goto if inline",
  "int long register restrict return short signed sizeof static struct switch typedef union",
  "unsigned void volatile while alignas alignof asm bool constexpr false nullptr static_assert",
  "thread_local true typeof typeof_unqual linux unix i386 errno math_errhandling strcmp pow fabs",
  "fmin fmax ceil rint tgamma erfc atan2 isnan stdin stdout stderr EOF BUFSIZ DOMAIN SING OVERFLOW",
  "UNDERFLOW TLOSS PLOSS X_TLOSS False None True and as assert async await class def del elif",
  "except finally from global import in is lambda nonlocal not or pass raise try with yield math",
  "min max sum FILENAME_MAX FOPEN_MAX TMP_MAX RAND_MAX SEEK_CUR SEEK_END SEEK_SET L_ctermid",
  "L_tmpnam P_tmpdir EXIT_SUCCESS EXIT_FAILURE"
)

# Each of these has variants for other precisions, such as y1f and y1l.
c_math_names <- words(
  "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh drem erf erfc exp exp10 exp2",
  "expm1 fabs fdim finite floor fma fmax fmaxmag fmin fminmag fmod frexp gamma hypot ilogb isinf",
  "isnan j0 j1 jn ldexp lgamma llogb llrint llround log log10 log1p log2 logb lrint lround modf",
  "nearbyint nextafter nextdown nexttoward nextup pow pow10 remainder remquo rint round roundeven",
  "scalb scalbln scalbn significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn acospi",
  "asinpi atanpi atan2pi cospi sinpi tanpi compoundn exp10m1 exp2m1 log10p1 log2p1 logp1 pown powr",
  "rootn rsqrt fadd fdiv ffma fmul fsqrt fsub dadd ddiv dfma dmul dsqrt dsub canonicalize fmaximum",
  "fminimum fromfp fromfpx ufromfp ufromfpx getpayload setpayload totalorder nan"
)

# The rest of math.h, and string.h, stdio.h and stdlib.h, which a caller is likely to include.
c_library_names <- words(
  "main signgam fpclassify signbit isfinite isnormal isgreater isgreaterequal isless islessequal",
  "islessgreater isunordered iscanonical iseqsig issignaling issubnormal iszero bcmp bcopy bzero",
  "explicit_bzero ffs ffsl ffsll index rindex basename FILE clearerr ctermid fclose fdopen feof",
  "ferror fflush fgetc fgetpos fgets fileno flockfile fmemopen fopen fputc fputs fread freopen",
  "fseek fseeko fsetpos ftell ftello ftrylockfile funlockfile fwrite getc getchar getdelim getline",
  "gets getw open_memstream pclose perror popen putc putchar puts putw remove rename renameat",
  "rewind setbuf setbuffer setlinebuf setvbuf tempnam tmpfile tmpnam ungetc va_list abort alloca",
  "aligned_alloc atexit atof atoi atol atoll bsearch calloc div ecvt exit fcvt free gcvt getenv",
  "initstate labs ldiv llabs lldiv malloc mblen mbstowcs mbtowc mkstemp mktemp putenv qsort",
  "quick_exit rand random realloc realpath select setenv setstate srand srandom system uint ulong",
  "unsetenv ushort valloc wcstombs wctomb"
)

c_library_families <- paste(
  sep = "|", "^v?(f|s|sn|d|as)?(printf|scanf)$", "^mem(chr|cmp|c?cpy|move|set)$", "rand48$",
  "^(st[pr]n?(cpy|cat|cmp|casecmp|dup|len)|str(r?chr|c?spn|coll|error|lcat|lcpy|pbrk|sep))$",
  "^str(signal|str|xfrm|to(d|f|k|l|ld|ll|ul|ull))$",
  "^(float|double|size|ssize|off|fpos|locale|wchar|l*div|u?int[0-9]+)_t$"
)

# Distinct names that both languages accept, and that hide nothing that the code uses.
identifiers <- function(names) {
  names <- gsub("^_+|_+$", "", gsub("[^A-Za-z0-9]+", "_", names, useBytes = TRUE))
  names <- sub("^([0-9]|$)", "v\\1", names)
  macros <- "^(M_|FP_|MATH_|HUGE|S?NAN|NULL$|INFINITY$|MAXFLOAT$)"
  taken <- names %in% c(reserved_words, native_functions) | grepl(macros, names)
  make.unique(paste0(ifelse(taken, "v_", ""), names), sep = "_")
}

free_name <- function(name, taken) {
  unname(utils::tail(make.unique(c(taken, name), sep = "_"), 1))
}

# An argument may hide what the function does not use, but the function's own name is global.
check_function_name <- function(name, language) {
  if (!rlang::is_string(name) || !identical(identifiers(name), name)) {
    abort_argument("name", "a plain name that C and Python leave free", name)
  }
  stems <- c(name, sub("_(r|l|unlocked)$", "", name))
  taken <- switch(language,
    C = any(c(stems, sub("(l|f|f[0-9]{2,3}x?)$", "", stems)) %in% c_math_names) ||
      any(stems %in% c_library_names | grepl(c_library_families, stems)),
    python = name %in% c("Fraction", "OverflowError", "ValueError"),
    FALSE
  )
  if (taken) {
    abort_argument("name", paste("a name that the", language, "library leaves free"), name)
  }
}

# Anything that could end a string or a comment is escaped: bytes for C, and characters for Python.
quote_code <- function(text, language) {
  text <- enc2utf8(paste0(text))
  codes <- if (language == "C") as.integer(charToRaw(text)) else utf8ToInt(text)
  plain <- codes %in% setdiff(32:126, utf8ToInt("\"\\?*"))
  escapes <- sprintf(if (language == "C") "\\%03o" else "\\U%08x", codes)
  paste0(
    "\"", paste(ifelse(plain, intToUtf8(codes, multiple = TRUE), escapes), collapse = ""), "\""
  )
}
