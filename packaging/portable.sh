#!/usr/bin/env bash
# usage: packaging/portable.sh FOLDER
# Builds, in FOLDER/build, a latdb and a latdb.so that need only glibc 2.17. The compilers and
# libraries are fetched into FOLDER the first time, and again when this file has changed.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
script=$(realpath "$0")
root=${script%/*/*}
tools=$folder/tools
libraries=$folder/libraries

case $(uname -sm) in
  'Linux x86_64') platform=linux-64 ;;
  'Linux aarch64') platform=linux-aarch64 ;;
  *) echo 'latdb is packaged for Linux on x86_64 and aarch64 only.' >&2 && exit 2 ;;
esac

# conda-forge builds its own libstdc++ and libraries for 2.17. Older headers also lack the file locks
# and nameless files that latdb relies on.
tool_packages=("gxx_$platform=13" "sysroot_$platform=2.17" cmake=3.31 ninja make tk pkg-config patchelf)
library_packages=(zlib zstd-static liblzma-static liblzma-devel bzip2 mbedtls=3.6 xxhash
  libboost-headers=1.83 cli11=2.3 fast_float=6 tomlplusplus=3.3)

fetch_packages() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo 'Please install micromamba, mamba or conda: the compilers come from conda-forge.' >&2
    exit 2
  }
  "$conda" create -y -q -p "$tools" --override-channels -c conda-forge "${tool_packages[@]}"
  "$conda" create -y -q -p "$libraries" --override-channels -c conda-forge "${library_packages[@]}"
  # Without these links, the linker takes the static libraries.
  rm "$libraries"/lib/*.so
}

# fetch_source PATH SHA256: unpacks its makers' release, from Debian's pool, into $folder/source.
fetch_source() {
  echo "Building ${1##*/}"
  cmake -DPOOL_PATH="$1" -DSHA256="$2" -DFOLDER="$folder/source" -P "$root/packaging/fetch_source.cmake"
}

configure() {
  cmake -G Ninja --log-level=ERROR -Wno-dev -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_PREFIX_PATH="$libraries" -DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF "$@"
}

# add_library PATH SHA256 CMAKE_OPTION...
add_library() {
  fetch_source "$1" "$2"
  configure -S "$folder"/source/* -B "$folder/source/build" -DCMAKE_INSTALL_PREFIX="$libraries" \
    -DCMAKE_CXX_STANDARD=17 -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
    "${@:3}" &>>"$log"
  cmake --build "$folder/source/build" --target install --parallel "$(nproc)" &>>"$log"
}

add_sqlite() {
  fetch_source s/sqlite3/sqlite3_3.46.1.orig.tar.xz d0cdd2ece271b29e7ce18095745d892517ee26d0f270065b3a25c2e9eb11639c
  (
    cd "$folder"/source/*
    CFLAGS="$CFLAGS -O2 -DSQLITE_ENABLE_COLUMN_METADATA -DSQLITE_ENABLE_DBSTAT_VTAB -DSQLITE_MAX_VARIABLE_NUMBER=250000" \
      ./configure --prefix="$libraries" --disable-shared --disable-tcl --enable-all
    make lib_install sqlite3.h
    cp sqlite3.h src/sqlite3ext.h "$libraries/include"
  ) &>>"$log"
}

# Those of which conda-forge has no static build.
add_libraries() {
  add_sqlite
  add_library s/sqlitecpp/sqlitecpp_3.3.2.orig.tar.gz 5aa8eda130d0689bd5ed9b2074714c2dbc610f710483c61ba6cf944cebfe03af \
    -DSQLITECPP_INTERNAL_SQLITE=OFF -DSQLITECPP_RUN_CPPLINT=OFF -DSQLITECPP_RUN_CPPCHECK=OFF
  add_library f/fmtlib/fmtlib_9.1.0+ds1.orig.tar.gz 84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583 \
    -DFMT_DOC=OFF -DFMT_TEST=OFF
  add_library h/howardhinnant-date/howardhinnant-date_3.0.3+ds.orig.tar.xz 8c3a3ec7721f0c81601fa823314063d1a73afc1067a3c8da0afddd5da4f6ddf2 \
    -DBUILD_TZ_LIB=ON -DUSE_SYSTEM_TZ_DB=ON
  add_library s/simdjson/simdjson_3.0.1.orig.tar.gz 156b1bc5eb0561b2bd166b46d191fd3d95a3e709cc63761477d3b7aec2b6e9ed \
    -DSIMDJSON_DEVELOPER_MODE=OFF
  add_library a/abseil/abseil_20240722.0.orig.tar.gz df6d1f5ef540725f3851201176a60486aab332410788465c9877910bb471c34a \
    -DABSL_ENABLE_INSTALL=ON -DABSL_PROPAGATE_CXX_STD=ON
  add_library r/re2/re2_20240702.orig.tar.gz eb2df807c781601c14a260a507a5bb4509be1ee626024cb45acbd57cb9d4032b
  add_library p/pugixml/pugixml_1.14.orig.tar.gz 610f98375424b5614754a6f34a491adbddaaec074e9044577d965160ec103d2e
  fetch_source p/protozero/protozero_1.8.1.orig.tar.gz 6c7a896f1dc08435e8cd4f3780ff688cd0bfce6890599b755f6f3cb36398dc25
  cp -r "$folder"/source/*/include/protozero "$libraries/include"
  # Mbed TLS reads every file of a folder of certificates, so this one serves on each distribution.
  add_library c/curl/curl_8.14.1.orig.tar.gz 6766ada7101d292b42b8b15681120acd68effa4a9660935853cf6d61f0d984d4 \
    -DHTTP_ONLY=ON -DCURL_USE_MBEDTLS=ON -DCURL_CA_PATH=/etc/ssl/certs -DCURL_CA_BUNDLE=none \
    -DCURL_{ZLIB,ZSTD,BROTLI,USE_LIBPSL,USE_LIBSSH2,USE_PKGCONFIG}=OFF -DUSE_{NGHTTP2,LIBIDN2}=OFF \
    -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF -DCMAKE_UNITY_BUILD=ON
}

compiler=$tools/bin/$(uname -m)-conda-linux-gnu
export PATH=$tools/bin:$PATH CC=$compiler-gcc CXX=$compiler-g++ PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig
# These headers have the locks of open files only with 64-bit offsets.
export CFLAGS='-D_FILE_OFFSET_BITS=64 -fPIC -ffunction-sections -fdata-sections -fstack-protector-strong'
export CXXFLAGS="$CFLAGS -ffile-prefix-map=$folder=."
export LDFLAGS='-static-libstdc++ -static-libgcc -pthread -Wl,--gc-sections,--as-needed,-z,relro,-z,now'
unset CPPFLAGS PKG_CONFIG_PATH CMAKE_PREFIX_PATH
log=$folder/libraries.log

if ! cmp -s "$script" "$folder/made-by.sh"; then
  rm -rf "$tools" "$libraries" "$log" "$folder/build"
  fetch_packages
  trap 'tail -n 40 "$log" >&2' EXIT
  add_libraries
  trap - EXIT
  rm -rf "$folder/source"
  cp "$script" "$folder/made-by.sh"
fi

configure -S "$root" -B "$folder/build" -DLATDB_PORTABLE=ON -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
cmake --build "$folder/build" --parallel "$(nproc)"
# conda-forge's compilers make whatever they link look for libraries in their own folder.
patchelf --remove-rpath "$folder/build/latdb" "$folder/build/latdb.so"
