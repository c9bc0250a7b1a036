/* What MyVert and MyFrag know about the primitive that is being drawn. */

#define MyViewMat sn_frame.view
#define MyProjMat sn_frame.projection
#define MyTime sn_frame.settings.x

mat4 MyXformMat;
mat3 MyNormalMat;
vec4 MyColor;

/* In the shape's own coordinates. MyVert may change them, and MyFrag sees the result. */
vec3 MyPosition;
vec3 MyNormal;
vec2 MyUV;
vec4 MyVertexColor;

vec4 sn_fetch(int instance, int field)
{
  int texel = instance * SN_TEXELS + field;
  return texelFetch(sn_instances, ivec2(texel % SN_ROW, texel / SN_ROW), 0);
}

void sn_load_instance(int instance)
{
  vec4 last_row = vec4(0.0, 0.0, 0.0, 1.0);
  MyXformMat = transpose(
      mat4(sn_fetch(instance, 0), sn_fetch(instance, 1), sn_fetch(instance, 2), last_row));
  MyColor = sn_fetch(instance, 3);

  /* The cofactors are the inverse transpose times the determinant, and survive a zero scale. */
  vec3 x = MyXformMat[0].xyz;
  vec3 y = MyXformMat[1].xyz;
  vec3 z = MyXformMat[2].xyz;
  MyNormalMat = mat3(cross(y, z), cross(z, x), cross(x, y)) * sn_handedness;
}

vec3 sn_unit(vec3 direction)
{
  return direction * inversesqrt(max(dot(direction, direction), 1e-36));
}

vec3 sn_to_view(vec3 direction)
{
  return (MyViewMat * vec4(direction, 0.0)).xyz;
}
